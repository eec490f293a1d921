#include "vtab/function/list_write.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "journal/sqlite/values.h"
#include "vtab/host/given_values.h"
#include "vtab/host/host_sql.h"

namespace datanotes {
namespace {

void RefusePastRow(const FunctionTable& table, std::span<sqlite3_value*> values) {
  if (!table.as_of_column) return;
  const bool sets_time = values.size() > 1 && !IsNull(CellOf(values[*table.as_of_column + 2]));
  if (sets_time || sqlite3_value_int64(values[0]) < 0) {
    Fail(Code::kInvalid,
         "the past cannot be written; leave as_of out, or bring a note back with restore_note");
  }
}

// As in "properties, body or path".
std::string Alternatives(std::span<const std::string> names) {
  if (names.size() == 1) return names.front();
  return fmt::format("{} or {}", fmt::join(names.first(names.size() - 1), ", "), names.back());
}

RowChange ChangeOf(const FunctionTable& table, std::span<sqlite3_value*> values) {
  const ListWrites& writes = table.function.writes.value();
  const bool inserts = sqlite3_value_type(values[0]) == SQLITE_NULL;
  if ((inserts || values.size() == 1) && writes.insertable.empty()) {
    Fail(Code::kInvalid, "{} takes no INSERT or DELETE, only UPDATE of {}",
         table.function.declaration.name, Alternatives(writes.settable));
  }
  if (values.size() == 1) return RowChange::kDelete;
  if (CellOf(values[0]) != CellOf(values[1])) {
    Fail(Code::kInvalid, "the rowid cannot be written; write {}", Alternatives(writes.settable));
  }
  if (!inserts) return RowChange::kUpdate;
  // SQLite would answer with the values as they were given.
  sqlite3_stmt* statement = SteppedStatement(table.session->connection(), true);
  if (statement != nullptr && sqlite3_column_count(statement) > 0) {
    Fail(Code::kInvalid,
         "nothing was written: RETURNING cannot give what a new row of {} holds; insert without "
         "it, then SELECT by path",
         table.function.declaration.name);
  }
  return RowChange::kInsert;
}

void ReadListValues(const FunctionTable& table, std::span<sqlite3_value*> values,
                    ListWrite& write) {
  const bool inserts = write.change == RowChange::kInsert;
  const ListWrites& writes = table.function.writes.value();
  const std::vector<std::string>& allowed = inserts ? writes.insertable : writes.settable;
  // UPDATE … FROM may not say which values it leaves alone. Those come back as they were read.
  const bool told = std::ranges::any_of(values, sqlite3_value_nochange);
  GivenValues given;
  for (size_t column = table.argument_count; table.Declared(column) != nullptr; ++column) {
    sqlite3_value* value = values[column + 2];
    if (sqlite3_value_nochange(value) != 0) continue;
    const std::string& name = table.Declared(column)->name;
    const Cell cell = given.Read(value, name);
    const bool is_allowed = std::ranges::count(allowed, name) > 0;
    const auto read = table.read.find({write.rowid, column});
    const bool as_read = read != table.read.end() && read->second == DigestCell(cell);
    if (inserts ? IsNull(cell) : as_read && !(told && is_allowed)) continue;
    if (!is_allowed) {
      Fail(Code::kConstraint, "{} cannot be set; set {}", name, Alternatives(allowed));
    }
    write.values[name] = Own(cell);
  }
}

}  // namespace

uint64_t DigestCell(const Cell& cell) { return Digest(ToText(cell), cell.index()); }

int64_t WriteListRow(FunctionTable& table, std::span<sqlite3_value*> values) {
  const int on_conflict = sqlite3_vtab_on_conflict(table.session->connection());
  const RowChange change = ChangeOf(table, values);
  const int64_t rowid = sqlite3_value_int64(values[0]);
  const auto pending = change != RowChange::kInsert ? table.pending.lock() : nullptr;
  if (pending) pending->Written(rowid);
  const bool more_follow = pending && !pending->empty();
  return table.session->transaction().WriteListRow(change, table.function.writes->make, [&] {
    RefusePastRow(table, values);
    ListWrite write{.change = change,
                    .rowid = rowid,
                    .replaces = on_conflict == SQLITE_REPLACE,
                    .ignores = on_conflict == SQLITE_IGNORE,
                    .more_follow = more_follow};
    if (change != RowChange::kDelete) ReadListValues(table, values, write);
    return write;
  });
}

}  // namespace datanotes
