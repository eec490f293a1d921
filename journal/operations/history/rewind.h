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

// What restoring a table and undoing a migration share: putting notes back as they were.
namespace datanotes {

// What a note is to be again.
struct Former {
  NoteId note = 0;
  std::optional<std::string> path;  // Nullopt if it did not exist.
  std::string text;                 // Empty for a file without a text, which only moves.
  uint64_t origin = 0;              // As in journal/snapshot/derived_id.h.
};

// Why notes cannot be put back, by path.
using Conflicts = std::map<std::string, std::string>;

// Takes out of `notes` each whose path a file has that will not be leaving it.
void FindTakenPaths(const Snapshot& snapshot, std::vector<Former>& notes, Conflicts& conflicts);

// If there are any, lists them between "cannot <what>" and `way_out`.
void RefuseConflicts(const Conflicts& conflicts, std::string_view what, std::string_view way_out);

// One step's way back to the vault as it was after a commit. Set the metastore before using it.
class Rewind {
 public:
  Rewind(Edits& edits, Commit commit) : edits_(edits), commit_(std::move(commit)) {}

  // Gives the notes their paths and texts. Links then name the notes that they meant, though those
  // have moved since or move now; every other byte is as given.
  void PutBack(std::span<const Former> notes);

  // Lets through the broken rules that were broken then. Edits::Finish refuses the others. Call it
  // after the step's last edit.
  void ExcuseOldProblems();

 private:
  const Snapshot& then();
  void Place(std::span<const Former> notes);
  void FollowLinks(std::span<const Former> notes);

  Edits& edits_;
  Commit commit_;
  std::optional<Snapshot> then_;
};

}  // namespace datanotes
