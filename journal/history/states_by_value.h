#pragma once

#include <cstddef>
#include <optional>
#include <set>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// The states in which a row of a live table has had `value` in a column of today's, and perhaps
// others. An edit may give any row any value, so a process reads each state that has ended, once.
// Nullopt if the column had another name or type in a kept version.
std::optional<std::set<StateId>> StatesWithValue(const Snapshot& snapshot, const Table& table,
                                                 size_t column, const Cell& value);

}  // namespace datanotes
