#pragma once

#include <span>
#include <vector>

#include "journal/snapshot/snapshot.h"
#include "journal/store/records.h"

namespace datanotes {

// What makes any reader of the feed forget the notes of `states`, however far behind it is: a bare
// delete for each id that they have had. Other rows that share such an id are inserted again.
std::vector<Event> ErasureEvents(const Snapshot& snapshot, std::span<const State> states);

}  // namespace datanotes
