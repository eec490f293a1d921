#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// How many problems a vault has, as check_table would list them.
struct ProblemCounts {
  std::map<TableId, int64_t> by_table;

  int64_t Of(TableId table) const;
  int64_t total() const;
};

// Checks only the notes that changes since the columns were built can reach.
ProblemCounts CountProblems(const Snapshot& snapshot);

// The Snapshot::ProblemCounter on which CountProblems relies.
std::vector<size_t> CountNoteProblems(const Snapshot& snapshot, std::span<const NoteRef> notes);

}  // namespace datanotes
