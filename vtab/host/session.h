#pragma once

#include <memory>
#include <string>

#include "vtab/host/host_connection.h"
#include "vtab/host/registry.h"
#include "vtab/host/transaction.h"

namespace datanotes {

// The extension on one connection of the host. Each function and module holds a share of it, so it
// ends as the connection closes.
class Session final : public HostConnection {
 public:
  Session(sqlite3* connection, const Modules& modules)
      : HostConnection(connection), registry_(*this, modules), transaction_(*this, registry_) {}
  ~Session() override;
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // The one that made a Registration.
  static std::shared_ptr<Session> Of(void* registration) {
    return std::static_pointer_cast<Session>(static_cast<Registration*>(registration)->owner);
  }

  Transaction& transaction() { return transaction_; }
  Registry& registry() { return registry_; }
  // Has the connection know the open vault's tables. Throws as Registry::Refresh does.
  void RegisterTables() {
    transaction_.BeforeRegistering();
    registry_.Refresh();
  }

  // Call it each time that the extension is loaded. Registers the functions, opens the connection's
  // vault, if it has one, and registers its tables. A vault that cannot be read is no failure until
  // it is asked for.
  void Load();
  // Throws if this is a guest with which its file, as it is now, does not share `needed`.
  void RequireShared(Share needed);

 private:
  void FollowGrant();

  Registry registry_;
  Transaction transaction_;
};

}  // namespace datanotes
