#pragma once

#include <optional>
#include <string>

namespace datanotes {

// The files that one user keeps for one vault, outside it. All paths are absolute.
struct Home {
  std::string store;
  std::string cache;          // Can be deleted at any time.
  std::string store_lock;     // Held briefly, by whoever installs or records a commit.
  std::string queue_lock;     // Held by the writer that is next in line for the turn.
  std::string delivery_lock;  // Held by the process that delivers webhooks.
  std::string alarm;          // Watched by every process, and there only for an instant.

  // Has each process look at the store before its next statement, for a change that no note shows.
  // Call it under the store's lock, before the change: they go on looking until that is free.
  void RingAlarm() const;
  // Where the store of a history lies once an import has replaced it.
  std::string SetAsideStore(const std::string& history_id) const;
};

// Finds or makes the home, and its lock files, of the vault at the canonical path `root`, whose
// metastore has `vault_id` ("" if it has none, or cannot be read). A moved vault keeps its home,
// and a copy gets its own. Calling it again after the vault has moved or got an id notes that.
Home FindHome(const std::string& root, const std::string& vault_id);

// The path whose PathKey is `key`, if this user has a home for a vault there.
std::optional<std::string> RecallVault(const std::string& key);

// Whether the folder at the canonical path `root` has a home already. Makes nothing.
bool HasHome(const std::string& root);

}  // namespace datanotes
