#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "journal/database.h"
#include "journal/store/sqlite_api.h"
#include "vault/progress.h"
#include "vtab/registry.h"
#include "vtab/transaction.h"

namespace datanotes {

// The extension on one connection of the host. Each function and module holds a share of it, so it
// ends as the connection closes.
class Session final : public Caller, public std::enable_shared_from_this<Session> {
 public:
  Session(sqlite3* connection, const Functions& functions);

  sqlite3* connection() const { return connection_; }
  Transaction& transaction() { return transaction_; }
  Registry& registry() { return registry_; }
  Signature& signature() { return signature_; }

  // Call it each time that the extension is loaded. Opens the connection's vault, if it has one,
  // and registers its tables. A vault that cannot be read is no failure until it is asked for.
  void Load();
  // Turns to another vault. Its tables are not registered yet.
  void Open(const std::string& path);
  bool has_vault() const { return database_ != nullptr; }
  // Throws, saying to call datanotes_open, if no vault is open.
  Database& database();
  // The name under which this connection lists `table`.
  std::string SqlName(const Table& table) const { return registry_.SqlName(table.full_name); }

  bool IsReadOnly() { return !WhyReadOnly().empty(); }
  // Throws kReadOnly, saying why `what` is refused, on a read-only connection.
  void RequireWritable(std::string_view what);
  // Throws if the connection is inside a transaction, which `what` cannot join.
  void RequireNoTransaction(std::string_view what);
  // How long a writer waits for its turn.
  std::chrono::milliseconds BusyTimeout();

  // The names of the collations that have been registered, and their short names.
  std::map<std::string, std::string>& collations() { return collations_; }

  bool Interrupted() override;
  void Log(std::string_view message) override;

 private:
  std::string WhyReadOnly();
  void OpenDefault();

  sqlite3* connection_;
  std::string read_only_;  // Why, if the way that we were loaded has decided it.
  std::unique_ptr<Database> database_;
  std::exception_ptr open_failure_;
  Transaction transaction_;
  Registry registry_;
  Signature signature_;
  std::map<std::string, std::string> collations_;
};

}  // namespace datanotes
