#pragma once

#include <deque>
#include <optional>

#include "journal/store/migrations.h"

namespace datanotes {

// What the commit of `version` did to the rows of its table: first those that it inserted or
// updated, then those that it deleted. Nullopt if some have been collected.
std::optional<std::deque<StateChange>> KeptChangesOf(Store& store, const Version& version);

}  // namespace datanotes
