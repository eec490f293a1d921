#pragma once

#include <chrono>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/progress.h"
#include "journal/database.h"
#include "journal/sqlite/api.h"
#include "vtab/host/grant.h"
#include "vtab/host/guest.h"
#include "vtab/host/publication.h"

namespace datanotes {

// One connection of the host: which vault it has open, and what it may do there. It is the part of
// a Session on which the registry and the transaction are built.
class HostConnection : public Caller, public std::enable_shared_from_this<HostConnection> {
 public:
  sqlite3* connection() const { return connection_; }
  Signature& signature() { return signature_; }

  // Turns to another vault. Its tables are not registered yet.
  void Open(const std::string& path);
  // The PathKey of the vault that is published in the database `schema`. If no vault is open, opens
  // that one or throws.
  std::string ReachPublished(const Publication& publication, const char* schema);
  bool has_vault() const { return database_ != nullptr; }
  // Throws, saying to call datanotes_open, if no vault is open.
  Database& database();

  bool is_guest() const { return loader_ != Loader::kOwner; }
  // What functions may tell this connection, as of the last Session::RequireShared.
  const Grant& grant() const;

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

  // Registers or replaces a module, whose xConnect gets a Registration.
  void CreateModule(const std::string& name, const sqlite3_module& module,
                    const void* declared = nullptr);

 protected:
  explicit HostConnection(sqlite3* connection) : connection_(connection) {}

  // Learns for whom the extension is being loaded. True if that has made it a guest.
  bool Admit();
  // Opens the connection's own vault, if it has one.
  void OpenDefault();
  // What `database()` throws while no vault is open.
  void set_open_failure(std::exception_ptr failure) { open_failure_ = std::move(failure); }
  // Learns what a guest's file shares now. True if that has changed.
  bool ReadGrant();

 private:
  std::string WhyReadOnly();
  std::optional<std::string> FindPublished(const Publication& publication, const char* schema);

  sqlite3* connection_;
  Loader loader_ = Loader::kOwner;  // The least trusted so far.
  bool read_only_by_variable_ = false;
  Grant grant_{
      .shares = Share::kRows | Share::kBodies | Share::kHistory | Share::kNotes | Share::kOwner,
      .tables = std::nullopt};
  bool fileless_guest_ = false;
  std::unique_ptr<Database> database_;
  std::exception_ptr open_failure_;
  Signature signature_;
  std::map<std::string, std::string> collations_;
};

// What a module or function was registered with.
struct Registration {
  std::shared_ptr<HostConnection> owner;
  const void* declared = nullptr;

  static void Destroy(void* registration) { delete static_cast<Registration*>(registration); }
};

}  // namespace datanotes
