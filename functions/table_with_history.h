#pragma once

#include <string_view>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// The live or dropped table that `name` means. Throws if its history is off and it has no versions.
TableId TableWithHistory(const Snapshot& snapshot, std::string_view name);

}  // namespace datanotes
