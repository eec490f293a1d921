#pragma once

#include <string>
#include <string_view>

#include "journal/commit/transition.h"
#include "journal/store/log.h"

namespace datanotes {

// The name that history gives to `op`: WRITE for insert_row, ADD CONSTRAINT for add_constraint.
std::string OperationName(std::string_view op);

// Adds a version of each table that changed and keeps history, and ends the history of those that
// have stopped keeping one.
void AddVersions(const Transition& transition, LogEntry& entry);

}  // namespace datanotes
