#pragma once

#include <chrono>
#include <string>

#include "journal/database.h"
#include "journal/store/sqlite_api.h"

namespace datanotes {

// The extension on one connection of the host.
class Session {
 public:
  sqlite3* connection() const;

  // Throws, saying to call datanotes_open, if no vault is open.
  Database& database();

  // Throws kReadOnly, saying why `what` is refused, on a read-only connection.
  void RequireWritable(std::string_view what);
  // Throws if the connection is inside a transaction, which `what` cannot join.
  void RequireNoTransaction(std::string_view what);
  // How long a writer waits for its turn.
  std::chrono::milliseconds BusyTimeout();
};

}  // namespace datanotes
