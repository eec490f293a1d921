#pragma once

#include <span>
#include <string>

#include "journal/draft/edits.h"

namespace datanotes {

// The operation that moves files with their folders.
inline constexpr const char* kMoveFiles = "move_files";

struct Move {
  NoteId note = 0;
  std::string to;
};

// Moves the notes, or other files, together (they may swap paths). Every link that named one of
// them, or that one of them holds, names the same note afterwards.
void MoveNotes(Edits& edits, std::span<const Move> moves);
// The same for one note and a path that the user chose, where staying put would be a surprise.
void MoveToGivenPath(Edits& edits, const NoteRef& note, const std::string& path);
// Refuses if the move of `was` to another `path` has left it where it was.
void RequireMoved(const Snapshot& now, const NoteRef& was, const std::string& path);

// The first of <stem>.md, <stem>-2.md… that no file but `self` has.
std::string FreeNotePath(const Snapshot& snapshot, std::string_view stem, NoteId self = 0);

}  // namespace datanotes
