#include "vtab/host/module.h"

#include "vtab/host/host_sql.h"

namespace datanotes {
namespace {

Transaction& TransactionOf(sqlite3_vtab* table) {
  return static_cast<VirtualTable*>(table)->session->transaction();
}

int Disconnect(sqlite3_vtab* table) noexcept {
  delete static_cast<VirtualTable*>(table);
  return SQLITE_OK;
}

template <auto Method, typename... Arguments>
int Forward(sqlite3_vtab* table, Arguments... arguments) noexcept {
  return Guard(table, [&] { (TransactionOf(table).*Method)(arguments...); });
}

}  // namespace

ReadHold::ReadHold(Session& session) {
  if (!session.has_vault()) return;
  session.transaction().BeforeRead();
  database_ = &session.database();
  database_->Hold();
}

ReadHold::~ReadHold() {
  if (database_ != nullptr) database_->Release();
}

sqlite3_module BasicModule(bool writes) {
  sqlite3_module module{};
  module.iVersion = 2;
  module.xDisconnect = Disconnect;
  module.xDestroy = Disconnect;
  if (!writes) return module;
  module.xDestroy = [](sqlite3_vtab* table) noexcept {
    const int result = Forward<&Transaction::BeforeDrop>(table);
    return result == SQLITE_OK ? Disconnect(table) : result;
  };
  module.xBegin = Forward<&Transaction::Begin>;
  module.xSync = [](sqlite3_vtab* table) noexcept {
    return Forward<&Transaction::Sync>(table, table);
  };
  module.xCommit = Forward<&Transaction::Commit>;
  module.xRollback = Forward<&Transaction::Rollback>;
  module.xSavepoint = Forward<&Transaction::Savepoint, int>;
  module.xRelease = Forward<&Transaction::Release, int>;
  module.xRollbackTo = Forward<&Transaction::RollbackTo, int>;
  return module;
}

void CreateModule(Session& session, const std::string& name, const sqlite3_module& module,
                  const void* declared) {
  // Once a running statement is out of memory, SQLite would take the module and yet destroy its
  // registration. Any call reports that.
  RunSql(session.connection(), "");
  const int result = sqlite3_create_module_v2(
      session.connection(), name.c_str(), &module,
      new Registration{session.shared_from_this(), declared}, Registration::Destroy);
  if (result != SQLITE_OK) throw HostError(result, "cannot register " + name);
}

void TrustOwnSchema(sqlite3* connection, const char* schema) {
  if (IsInMemory(connection, schema)) sqlite3_vtab_config(connection, SQLITE_VTAB_INNOCUOUS);
}

void DeclareColumns(sqlite3* connection, const std::string& columns) {
  const int result = sqlite3_declare_vtab(connection, ("CREATE TABLE x(" + columns + ")").c_str());
  if (result != SQLITE_OK) throw HostError(result, sqlite3_errmsg(connection));
}

}  // namespace datanotes
