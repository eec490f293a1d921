#pragma once

#include <span>
#include <vector>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// A note of `after` whose problems may differ from those that it had in `before`.
struct Reached {
  NoteId note = 0;
  NoteId cause = 0;  // The changed note through which it was reached; itself if it changed.
};

// Each such note once, given the notes that changed, came or went. Scans no table, unless that
// table's rules or the columns that they read differ between the two catalogs.
std::vector<Reached> Reach(const Snapshot& before, const Snapshot& after,
                           std::span<const NoteId> changed);

// A problem that a note has in `after` and did not have in `before`.
struct Violation {
  Reached where;
  Problem problem;
};

std::vector<Violation> NewViolations(const Snapshot& before, const Snapshot& after,
                                     std::span<const NoteId> changed);

}  // namespace datanotes
