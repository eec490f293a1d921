#pragma once

#include "base/json.h"
#include "journal/commit/transition.h"

namespace datanotes {

// The `tables` of a commit's metastore event: how each table changed, as the feed tells it, and
// under `table_id` its identity, which the feed keeps to itself. `entry` has its versions.
Json DescribeTableChanges(const Transition& transition, const LogEntry& entry);

}  // namespace datanotes
