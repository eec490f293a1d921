#pragma once

#include <vector>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// History::EndedStates for a kept version. The log can tell those only by going through all that
// has happened to the table since, so from the second asking on, a process remembers that.
std::vector<StateId> EndedRowsOf(const Snapshot& snapshot, const Version& version);

}  // namespace datanotes
