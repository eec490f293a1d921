#pragma once

#include <chrono>
#include <string_view>

#include "journal/engine/engine.h"

namespace datanotes {

// Forgets the table's versions before `point`, and gives the answer. It is no commit, but waits up
// to `timeout` for the writer's turn.
Json VacuumTable(Engine& engine, std::chrono::milliseconds timeout, std::string_view table,
                 const Cell& point, bool dry_run);

}  // namespace datanotes
