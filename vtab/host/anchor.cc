#include "vtab/host/anchor.h"

#include <fmt/core.h>

#include <memory>
#include <string>
#include <utility>

#include "journal/sqlite/sql.h"
#include "vtab/host/guard.h"
#include "vtab/host/host_sql.h"

namespace datanotes {
namespace {

// The module is eponymous, so its table is always there, but a write to it locks `main`.
constexpr std::string_view kMainAnchor = "main.datanotes_transaction";
constexpr std::string_view kTempAnchor = "temp.datanotes_reading";

}  // namespace

bool MakeAnchor(sqlite3* connection) {
  return MayChangeSchema(connection) &&
         TrySql(connection, fmt::format("CREATE VIRTUAL TABLE IF NOT EXISTS {} USING {}",
                                        kTempAnchor, kAnchorModule));
}

int64_t Anchor::Scan() {
  const Order* order = std::exchange(order_, nullptr);
  if (order == nullptr) return 0;
  if (order->work != nullptr) (*order->work)();
  return order->rows;
}

// Every write sets changes(), so ours deletes as many rows as the host's last one changed. SQLite
// adds them to total_changes(), as it does the rows that FTS5 writes for itself.
int64_t Anchor::ChangesToKeep() {
  // A larger count is not paid for by each of the transactions that follow it, only by the first.
  constexpr int64_t kCheap = 1000;
  const int64_t changes = sqlite3_changes64(connection_);
  if (changes > kCheap && sqlite3_total_changes64(connection_) == total_changes_) return 0;
  // A statement that writes is about to give its own count.
  return changes == 0 || SteppedStatement(connection_, true) != nullptr ? 0 : changes;
}

bool Anchor::Write(std::string_view table, const std::function<void()>* work) {
  const Order order{ChangesToKeep(), work};
  const auto forget = [](const Order** current) { *current = nullptr; };
  const std::unique_ptr<const Order*, decltype(forget)> forgetter(&(order_ = &order), forget);
  if (!TrySql(connection_, fmt::format("DELETE FROM {} WHERE {} IS NULL", table, kAnchorColumn))) {
    return false;
  }
  total_changes_ = sqlite3_total_changes64(connection_);
  return true;
}

void Anchor::MustWrite(const std::function<void()>* work) {
  if (Write(kMainAnchor, work)) return;
  throw SqlError(sqlite3_errcode(connection_), sqlite3_errmsg(connection_));
}

void Anchor::Join() {
  if (joined_) return;
  MustWrite(nullptr);
  joined_ = listening_ = true;
}

bool Anchor::Listen() {
  if (listening_) return true;
  // A write that this refuses would still set changes().
  if (IsQueryOnly(connection_)) return false;
  // The table is missing after PRAGMA temp_store.
  listening_ = Write(kTempAnchor) || (MakeAnchor(connection_) && Write(kTempAnchor));
  if (!listening_) joined_ = listening_ = Write(kMainAnchor);
  return listening_;
}

void Anchor::RequireWritesAllowed() {
  const PreparedSql insert(connection_,
                           fmt::format("INSERT INTO {} SELECT 0 WHERE 0", kMainAnchor));
  // This is what is left of a statement that the authorizer has SQLite ignore.
  if (sqlite3_stmt_readonly(insert.get()) != 0) throw SqlError(SQLITE_AUTH, "not authorized");
}

void Anchor::Enclose(const std::function<void()>& work) { MustWrite(&work); }

}  // namespace datanotes
