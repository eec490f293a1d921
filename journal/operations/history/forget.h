#pragma once

#include <chrono>
#include <string_view>

#include "base/json.h"
#include "journal/engine/engine.h"

// The operations that take something out of history. None is part of a transaction or can be
// undone. Each waits up to `timeout` for the writer's turn, and gives its answer.
namespace datanotes {

struct Forgetting {
  Engine& engine;
  std::chrono::milliseconds timeout;
  bool dry_run = false;
};

// Forgets the table's versions before `point`.
Json VacuumTable(const Forgetting& call, std::string_view table, const Cell& point);

// Forgets the revisions before `as_of`, and each table's versions before the one that it had then.
Json VacuumDatabase(const Forgetting& call, const Cell& as_of);

// Removes every trace of the note that is or last was at `path`. `actor` is as in a Signature.
Json EraseNote(const Forgetting& call, std::string_view path, const Json& actor);

}  // namespace datanotes
