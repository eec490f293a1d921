#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "journal/snapshot/snapshot.h"
#include "journal/store/migrations.h"

// The changes of notes, newest first. They are read as they are asked for, at a cost that follows
// the changes given, up to the last commit of the snapshot.
namespace datanotes {

// A side is absent where the file was, or was no note. It may be a hole.
struct NoteChange : StateChange {
  CommitId revision = 0;
};

class NoteChanges {
 public:
  virtual ~NoteChanges() = default;
  virtual std::optional<NoteChange> Next() = 0;
};

// Both are included.
struct RevisionRange {
  CommitId oldest = 0;
  CommitId newest = std::numeric_limits<CommitId>::max();
};

std::unique_ptr<NoteChanges> ChangesOfVault(const Snapshot& snapshot, RevisionRange range);
std::unique_ptr<NoteChanges> ChangesOfNotes(const Snapshot& snapshot, RevisionRange range,
                                            std::span<const NoteId> notes);

// The path as a file spells it, or else spelt it, ignoring case and Unicode form. A note that
// had this very spelling is not taken for another that has a like one.
std::string KnownSpelling(const Snapshot& snapshot, std::string path);

// The notes that a user means by exactly this path: the one that has it, and then those that were
// deleted there, the latest first. If there is none, the last that moved away.
std::vector<NoteId> NotesMeantBy(const Snapshot& snapshot, std::string_view path);

// Every note that has had exactly this path.
std::vector<NoteId> NotesOnceAt(const Snapshot& snapshot, std::string_view path);

// For a path that history lacks at `commit`. Throws, as for a hole, if its note MayHaveExisted.
void RequireKnownAbsence(const Snapshot& snapshot, const Commit& commit, std::string_view path);

}  // namespace datanotes
