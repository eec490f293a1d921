#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "journal/draft/edits.h"

// What restores and undo share: putting notes back as they were.
namespace datanotes {

// What a note is to be again.
struct Former {
  NoteId note = 0;
  std::optional<std::string> path;  // Nullopt if it did not exist.
  std::string text;
  uint64_t origin = 0;      // As in journal/snapshot/derived_id.h.
  bool only_moves = false;  // It keeps the bytes that it has, which we need not know.
};

// Why notes cannot be put back, by path.
using Conflicts = std::map<std::string, std::string>;

inline constexpr const char* kTextNotKept = "its text of that time was not kept";
inline constexpr const char* kTextWouldBeLost = "it cannot be read, so its text would be lost";

// Takes out of `notes` each whose path a file has that will not be leaving it, or another of
// them is to have, ignoring case.
void FindTakenPaths(const Snapshot& snapshot, std::vector<Former>& notes, Conflicts& conflicts);

// If there are any, lists them between "cannot <what>" and `way_out`.
void RefuseConflicts(const Conflicts& conflicts, std::string_view what, std::string_view way_out);

// As an answer lists those that were skipped.
Json ConflictsAsJson(const Conflicts& conflicts);

// The fields by which an answer tells what a restore went back to.
Json RevisionUsed(const Commit& revision);

// Makes the metastore that of `past`. `renames` lead from today's columns back to its own.
void RestoreMetastore(Edits& edits, const Catalog& past, std::span<const ColumnRename> renames);

// Gives the files their paths and texts; no link follows.
void PlaceFiles(Edits& edits, std::span<const Former> files);

// One step's way back to the vault as it was after a commit. Set the metastore before using it.
class Rewind {
 public:
  Rewind(Edits& edits, Commit commit) : edits_(edits), commit_(std::move(commit)) {}

  // Gives the notes their paths and texts. Links then name the notes that they meant, though those
  // have moved since or move now; every other byte is as given.
  void PutBack(std::span<const Former> notes);
  // The same for one note, whose own links are as given too.
  void PutBackExactly(const Former& note);

  // Lets through the broken rules that were broken then. Edits::Finish refuses the others. Call it
  // after the step's last edit.
  void ExcuseOldProblems();

 private:
  const Snapshot& then();
  // But those of the note `exact`.
  void FollowLinks(std::span<const Former> notes, NoteId exact = 0);

  Edits& edits_;
  Commit commit_;
  std::optional<Snapshot> then_;
};

}  // namespace datanotes
