#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/progress.h"
#include "journal/database.h"
#include "journal/sqlite/api.h"
#include "vtab/host/grant.h"
#include "vtab/host/guest.h"
#include "vtab/host/publication.h"
#include "vtab/host/registry.h"
#include "vtab/host/transaction.h"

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

  // Call it each time that the extension is loaded. Registers the functions, opens the connection's
  // vault, if it has one, and registers its tables. A vault that cannot be read is no failure until
  // it is asked for.
  void Load();
  // Turns to another vault. Its tables are not registered yet.
  void Open(const std::string& path);
  // The PathKey of the vault that is published in the database `schema`. If no vault is open, opens
  // that one or throws.
  std::string ReachPublished(const Publication& publication, const char* schema);
  bool has_vault() const { return database_ != nullptr; }
  // Throws, saying to call datanotes_open, if no vault is open.
  Database& database();
  // The name under which this connection lists `table`.
  std::string SqlName(const Table& table) const { return registry_.SqlName(table.full_name); }

  bool is_guest() const { return loader_ != Loader::kOwner; }
  // What functions may tell this connection, as of the last RequireShared.
  const Grant& grant() const;
  // Throws if this is a guest with which its file, as it is now, does not share `needed`.
  void RequireShared(Share needed);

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
  void BecomeGuest();
  void ReadGrant();
  void OpenDefault();
  std::optional<std::string> FindPublished(const Publication& publication, const char* schema);

  sqlite3* connection_;
  Loader loader_ = Loader::kOwner;  // The least trusted so far.
  bool read_only_by_variable_ = false;
  Grant grant_;
  std::unique_ptr<Database> database_;
  std::exception_ptr open_failure_;
  Transaction transaction_;
  Registry registry_;
  Signature signature_;
  std::map<std::string, std::string> collations_;
  std::optional<FilelessGuest> fileless_;  // Last, so that nobody finds a session that is ending.
};

}  // namespace datanotes
