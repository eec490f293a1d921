#include "vtab/host/anchor.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "vtab/host/host_sql.h"
#include "vtab/host/module.h"

namespace datanotes {
namespace {

// The module is eponymous, so its table is always there, but a write to it locks `main`.
constexpr std::string_view kAnchorModule = "datanotes_transaction";
constexpr std::string_view kMainAnchor = "main.datanotes_transaction";
constexpr std::string_view kTempAnchor = "temp.datanotes_reading";
// No table of the user's that is in the way has this column, so none loses a row.
constexpr std::string_view kAnchorColumn = "datanotes_anchor";

int ConnectAnchor(sqlite3* connection, void* registration, int /*count*/,
                  const char* const* /*arguments*/, sqlite3_vtab** table, char** message) noexcept {
  return Guard(*message, [&] {
    DeclareColumns(connection, std::string(kAnchorColumn));
    sqlite3_vtab_config(connection, SQLITE_VTAB_DIRECTONLY);
    *table = new VirtualTable(static_cast<Registration*>(registration)->session);
  });
}

// Making a table fails each running statement that goes on to open an ordinary one.
bool MayMakeTable(sqlite3* connection) {
  constexpr size_t kOpcode = 1;
  const auto opens_table = [](const auto& step) {
    return step.at(kOpcode) == "OpenRead" || step.at(kOpcode) == "OpenWrite" ||
           step.at(kOpcode) == "ReopenIdx";
  };
  return std::ranges::none_of(RunningStatements(connection), [&](sqlite3_stmt* statement) {
    const char* sql = sqlite3_sql(statement);
    try {
      return sql == nullptr ||
             std::ranges::any_of(QuerySql(connection, fmt::format("EXPLAIN {}", sql)), opens_table);
    } catch (const HostError&) {
      return true;
    }
  });
}

}  // namespace

struct Anchor::Cursor : sqlite3_vtab_cursor {
  int64_t rows_left = 0;

  static Cursor& Of(sqlite3_vtab_cursor* cursor) { return *static_cast<Cursor*>(cursor); }

  static int Filter(sqlite3_vtab_cursor* cursor, int /*number*/, const char* /*plan*/,
                    int /*count*/, sqlite3_value** /*operands*/) noexcept {
    return Guard(cursor->pVtab, [&] {
      Anchor& anchor = static_cast<VirtualTable*>(cursor->pVtab)->session->transaction().anchor();
      const Order* order = std::exchange(anchor.order_, nullptr);
      Of(cursor).rows_left = order != nullptr ? order->rows : 0;
      if (order != nullptr && order->work != nullptr) (*order->work)();
    });
  }

  static sqlite3_module Module() {
    sqlite3_module module = BasicModule(true);
    module.xCreate = module.xConnect = ConnectAnchor;
    module.xBegin = [](sqlite3_vtab*) { return SQLITE_OK; };
    module.xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; };
    module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) noexcept {
      return Guard(table, [&] { *cursor = new Cursor{}; });
    };
    module.xClose = [](sqlite3_vtab_cursor* cursor) {
      delete &Of(cursor);
      return SQLITE_OK;
    };
    module.xFilter = Filter;
    module.xNext = [](sqlite3_vtab_cursor* cursor) {
      --Of(cursor).rows_left;
      return SQLITE_OK;
    };
    module.xEof = [](sqlite3_vtab_cursor* cursor) { return Of(cursor).rows_left > 0 ? 0 : 1; };
    module.xColumn = [](sqlite3_vtab_cursor*, sqlite3_context*, int) { return SQLITE_OK; };
    module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) {
      *rowid = -Of(cursor).rows_left;
      return SQLITE_OK;
    };
    module.xUpdate = [](sqlite3_vtab*, int count, sqlite3_value**, sqlite3_int64*) {
      return count == 1 ? SQLITE_OK : SQLITE_READONLY;
    };
    return module;
  }
};

void Anchor::Register() {
  static const sqlite3_module module = Cursor::Module();
  CreateModule(session_, std::string(kAnchorModule), module);
}

// Every write sets changes(), so ours deletes as many rows as the host's last one changed. SQLite
// adds them to total_changes(), as it does the rows that FTS5 writes for itself.
int64_t Anchor::ChangesToKeep() {
  // A larger count is not paid for by each of the transactions that follow it, only by the first.
  constexpr int64_t kCheap = 1000;
  sqlite3* connection = session_.connection();
  const int64_t changes = sqlite3_changes64(connection);
  if (changes > kCheap && sqlite3_total_changes64(connection) == total_changes_) return 0;
  // A statement that writes is about to give its own count.
  return changes == 0 || SteppedStatement(connection, true) != nullptr ? 0 : changes;
}

bool Anchor::Write(std::string_view table, const std::function<void()>* work) {
  sqlite3* connection = session_.connection();
  const Order order{ChangesToKeep(), work};
  const auto forget = [](const Order** current) { *current = nullptr; };
  const std::unique_ptr<const Order*, decltype(forget)> forgetter(&(order_ = &order), forget);
  if (!TrySql(connection, fmt::format("DELETE FROM {} WHERE {} IS NULL", table, kAnchorColumn))) {
    return false;
  }
  total_changes_ = sqlite3_total_changes64(connection);
  return true;
}

void Anchor::MustWrite(const std::function<void()>* work) {
  if (Write(kMainAnchor, work)) return;
  throw HostError(sqlite3_errcode(session_.connection()), sqlite3_errmsg(session_.connection()));
}

void Anchor::Join() {
  if (joined_) return;
  MustWrite(nullptr);
  joined_ = listening_ = true;
}

bool Anchor::Listen() {
  if (listening_) return true;
  sqlite3* connection = session_.connection();
  // A write that this refuses would still set changes().
  if (IsQueryOnly(connection)) return false;
  if (!IsInMemory(connection, "main")) {
    const std::string make =
        fmt::format("CREATE VIRTUAL TABLE {} USING {}", kTempAnchor, kAnchorModule);
    // A table takes part in the transaction that makes it.
    listening_ = Write(kTempAnchor) || (MayMakeTable(connection) && TrySql(connection, make));
  }
  if (!listening_) joined_ = listening_ = Write(kMainAnchor);
  return listening_;
}

void Anchor::RequireWritesAllowed() {
  const PreparedSql insert = PrepareSql(
      session_.connection(), fmt::format("INSERT INTO {} SELECT 0 WHERE 0", kMainAnchor));
  // This is what is left of a statement that the authorizer has SQLite ignore.
  if (sqlite3_stmt_readonly(insert.get()) != 0) throw HostError(SQLITE_AUTH, "not authorized");
}

void Anchor::Enclose(const std::function<void()>& work) { MustWrite(&work); }

}  // namespace datanotes
