#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "journal/commit/recorder.h"

namespace datanotes {

// What a change does to one file.
struct PendingChange {
  std::string action;  // create, update, move, archive or delete.
  std::string path;
  std::string old_path;  // Of a move or an archiving.
  NoteId note = 0;       // 0 for the metastore.
};

// The files that differ between the two, among `notes` and the metastore, in path order.
std::vector<PendingChange> PendingChanges(const Snapshot& before, const Snapshot& after,
                                          std::span<const NoteId> notes);

// The answer of a function that writes: `ok`, `op`, the counts, and the `planned_` lists.
Json DescribeChanges(std::string_view op, const Snapshot& before, const Snapshot& after,
                     std::span<const NoteId> notes);

// The fields that an answer gains once it is committed: `commits`, `migration_id`, `conflicts`.
Json DescribeRecorded(const Recorded& recorded);

}  // namespace datanotes
