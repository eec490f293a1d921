#pragma once

#include "journal/commit/transition.h"
#include "journal/store/log.h"

namespace datanotes {

// Adds the commit's events to the feed. Rows that come or go only with their table have none.
void AddEvents(const Transition& transition, LogEntry& entry);

}  // namespace datanotes
