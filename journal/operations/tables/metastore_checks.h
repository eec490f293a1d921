#pragma once

#include <string_view>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// The loader tolerates some faults, so that a vault written elsewhere still opens. This refuses a
// change of the metastore that adds one: a table that cannot be written or is too wide for SQLite,
// a rule that does not compile, or a short name, in a note or a column, that comes to mean another
// table.
void RequireNoNewFault(const Snapshot& before, const Snapshot& after);

// A message of the loader without the file and line at its start.
std::string_view WithoutPlace(std::string_view message);

}  // namespace datanotes
