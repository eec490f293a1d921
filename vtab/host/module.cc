#include "vtab/host/module.h"

#include <fmt/format.h>

#include "journal/sqlite/sql.h"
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

struct AnchorCursor : sqlite3_vtab_cursor {
  int64_t rows_left = 0;
};

int64_t& RowsLeft(sqlite3_vtab_cursor* cursor) {
  return static_cast<AnchorCursor*>(cursor)->rows_left;
}

int ConnectAnchor(sqlite3* connection, void* registration, int /*count*/,
                  const char* const* /*arguments*/, sqlite3_vtab** table, char** message) noexcept {
  return Guard(*message, [&] {
    DeclareColumns(connection, {kAnchorColumn});
    sqlite3_vtab_config(connection, SQLITE_VTAB_DIRECTONLY);
    *table = new VirtualTable(Session::Of(registration));
  });
}

sqlite3_module MakeAnchorModule() {
  sqlite3_module module = BasicModule(true);
  module.xCreate = module.xConnect = ConnectAnchor;
  module.xBegin = [](sqlite3_vtab*) { return SQLITE_OK; };
  module.xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) noexcept {
    return Guard(table, [&] { *cursor = new AnchorCursor{}; });
  };
  module.xClose = CloseCursor<AnchorCursor>;
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int, const char*, int,
                      sqlite3_value**) noexcept {
    return Guard(cursor->pVtab,
                 [&] { RowsLeft(cursor) = TransactionOf(cursor->pVtab).anchor().Scan(); });
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    --RowsLeft(cursor);
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) { return RowsLeft(cursor) > 0 ? 0 : 1; };
  module.xColumn = [](sqlite3_vtab_cursor*, sqlite3_context*, int) { return SQLITE_OK; };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) {
    *rowid = -RowsLeft(cursor);
    return SQLITE_OK;
  };
  module.xUpdate = [](sqlite3_vtab*, int count, sqlite3_value**, sqlite3_int64*) {
    return count == 1 ? SQLITE_OK : SQLITE_READONLY;
  };
  return module;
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
  module.xBegin = Forward<&Transaction::Enlist>;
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

const sqlite3_module& AnchorModule() {
  static const sqlite3_module module = MakeAnchorModule();
  return module;
}

void TrustOwnSchema(sqlite3* connection, const char* schema) {
  if (IsInMemory(connection, schema)) sqlite3_vtab_config(connection, SQLITE_VTAB_INNOCUOUS);
}

void DeclareColumns(sqlite3* connection, const std::vector<std::string>& columns) {
  const std::string sql = fmt::format("CREATE TABLE x({})", fmt::join(columns, ", "));
  CheckSql(connection, sqlite3_declare_vtab(connection, sql.c_str()));
}

}  // namespace datanotes
