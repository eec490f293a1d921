#pragma once

#include <chrono>

#include "base/json.h"
#include "journal/engine/engine.h"

namespace datanotes {

struct ImportOptions {
  bool replace = false;  // Even if the store has a history of its own, which is then set aside.
  bool dry_run = false;
  std::chrono::milliseconds timeout{};  // For the writer's turn.
};

// Gives the vault the history that git has of it, and answers as import_git_history does. It builds
// a store aside while others go on reading and writing, and has the writer's turn only to add what
// git lacks and to put that store in place. If it throws, nothing has changed.
Json ImportGitHistory(Engine& engine, const ImportOptions& options);

}  // namespace datanotes
