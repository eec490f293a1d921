// The one adapter between SQLite and the table-valued functions.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/progress.h"
#include "base/text.h"
#include "journal/sqlite/values.h"
#include "vtab/function/adapters.h"
#include "vtab/function/guest_rows.h"
#include "vtab/function/item_rows.h"
#include "vtab/function/layout.h"
#include "vtab/function/list_write.h"
#include "vtab/function/planner.h"
#include "vtab/function/type_check.h"
#include "vtab/host/guest.h"
#include "vtab/host/host_sql.h"
#include "vtab/host/module.h"
#include "vtab/scan/text_index.h"

namespace datanotes {
namespace {

bool MayBeWritten(const FunctionTable& table) {
  Session& session = *table.session;
  return table.function.writes && session.has_vault() && session.database().draft() != nullptr &&
         SteppedStatement(session.connection(), true) != nullptr;
}

struct FunctionCursor : sqlite3_vtab_cursor {
  explicit FunctionCursor(FunctionTable& owner)
      : sqlite3_vtab_cursor{}, table(owner), hold(*owner.session) {
    table.newest_cursor = this;
    if (!may_be_written) return;
    pending = table.pending.lock();
    if (!pending) table.pending = pending = std::make_shared<PendingRows>();
  }

  // For each row of its outer query, a subquery opens a new cursor and then closes the last. The
  // new one takes over the scan of items, or the join. Both plans exist at this moment, so their
  // addresses tell whether they are the same.
  ~FunctionCursor() {
    auto* newest = static_cast<FunctionCursor*>(table.newest_cursor);
    if (newest == this) {
      table.newest_cursor = nullptr;
    } else if (table.function.items && newest != nullptr && newest->checked_plan == nullptr) {
      newest->rows = std::move(rows);
      newest->checked_plan = checked_plan;
    } else if (newest != nullptr && !newest->filtered) {
      newest->join = std::move(join);
    }
  }
  FunctionCursor(const FunctionCursor&) = delete;
  FunctionCursor& operator=(const FunctionCursor&) = delete;

  // Null unless it reads the past.
  const Value* as_of() const {
    const auto column = table.as_of_column;
    return column && *column < arguments.size() ? &arguments[*column] : nullptr;
  }

  FunctionTable& table;
  ReadHold hold;
  const bool may_be_written = MayBeWritten(table);  // By the statement that reads it.
  std::shared_ptr<PendingRows> pending;
  size_t rowid_asks = 0;  // At this row.
  TypeCheck type_check{table};
  const char* checked_plan = nullptr;
  bool filtered = false;
  std::vector<Value> arguments;
  std::unique_ptr<Rows> rows;
  ItemRows* quick = nullptr;  // The same, if they are items and need not be remembered for a write.
  bool eof = true;
  std::optional<int64_t> rowid;
  std::map<uint64_t, uint64_t> alike;

  // The column that was last joined on and, once it has been again, the keys of the rows by it.
  struct Join {
    std::optional<size_t> column;
    std::optional<Snapshot> state;
    std::optional<TextIndex<Value>> keys;
  };
  Join join;
};

FunctionTable& FunctionTableOf(sqlite3_vtab* table) { return *static_cast<FunctionTable*>(table); }

FunctionCursor& FunctionCursorOf(sqlite3_vtab_cursor* cursor) {
  return *static_cast<FunctionCursor*>(cursor);
}

std::unique_ptr<Rows> CallForRows(const FunctionCursor& cursor, const Lookups& lookups) {
  Session& session = *cursor.table.session;
  const TableFunction& function = cursor.table.function;
  const Arguments arguments(function.declaration, cursor.arguments);
  return session.is_guest() ? GuestRows(session, function, arguments, lookups)
                            : function.rows(session, arguments, lookups);
}

// The rows whose declared `column` is one of `values`, which are distinct. Each is a call of its
// own, which may give other rows too.
class RowsByValue final : public Rows {
 public:
  RowsByValue(const FunctionCursor& cursor, Lookups lookups, size_t column,
              std::vector<Value> values)
      : cursor_(cursor),
        lookups_(std::move(lookups)),
        column_(column),
        values_(std::move(values)) {}

  bool Next() override {
    for (; at_ < values_.size(); ++at_) {
      if (!rows_) {
        lookups_[cursor_.table.function.columns[column_].name] = values_[at_];
        rows_ = CallForRows(cursor_, lookups_);
      }
      while (rows_->Next()) {
        if (rows_->Get(column_) == values_[at_]) return true;
      }
      rows_.reset();
    }
    return false;
  }
  Value Get(size_t column) override { return rows_->Get(column); }
  Value GetNamed(const std::string& name) override { return rows_->GetNamed(name); }
  std::optional<int64_t> rowid() override { return rows_->rowid(); }

 private:
  const FunctionCursor& cursor_;
  Lookups lookups_;
  size_t column_;
  std::vector<Value> values_;
  size_t at_ = 0;
  std::unique_ptr<Rows> rows_;
};

// The first asking only scans, which costs no more than the index would.
std::unique_ptr<Rows> JoinedRows(FunctionCursor& cursor, FunctionCall call) {
  FunctionCursor::Join& join = cursor.join;
  const Snapshot state = cursor.table.session->database().ReadNotes();
  if (join.column != call.joined_column || join.state != state) {
    join = {.column = call.joined_column, .state = state};
    return CallForRows(cursor, call.lookups);
  }
  if (!join.keys) {
    TextIndex<Value> keys;
    for (const auto rows = CallForRows(cursor, call.lookups); rows->Next();) {
      CheckInterrupt();
      keys.Add(rows->Get(join.column.value()), rows->Get(0));
    }
    join.keys = std::move(keys);
  }
  const auto keys = join.keys->Find(call.text);
  // A scan passes over so many rows in the time of one lookup.
  constexpr size_t kRowsPerLookup = 8;
  if (keys.size() * kRowsPerLookup > state.size()) return CallForRows(cursor, call.lookups);
  return std::make_unique<RowsByValue>(cursor, std::move(call.lookups), 0,
                                       std::vector(keys.begin(), keys.end()));
}

bool RemembersReads(const FunctionCursor& cursor) {
  return cursor.may_be_written && cursor.as_of() == nullptr;
}

void FilterFunction(FunctionCursor& cursor, int number, const char* plan, sqlite3_value** values) {
  const FunctionTable& table = cursor.table;
  if (table.function.access == Access::kTrusted) table.session->RequireWritable("the call");
  cursor.eof = true;
  if (cursor.checked_plan != plan) {
    RequireArguments(table, number);
    if (!cursor.filtered) cursor.rows.reset();
  }
  cursor.filtered = true;
  cursor.checked_plan = plan;
  FunctionCall call = ReadFunctionCall(table, plan, values);
  cursor.arguments = std::move(call.arguments);
  if (const Value* as_of = cursor.as_of()) {
    if (table.session->is_guest()) RefuseGuest("the past of notes");
    if (IsNull(*as_of)) {
      Fail(Code::kInvalid,
           "as_of is NULL; give a revision or a timestamp, or leave it out for the present");
    }
  }
  if (table.function.items) {
    if (!cursor.rows) cursor.rows = std::make_unique<ItemRows>(table);
    auto& items = static_cast<ItemRows&>(*cursor.rows);
    items.Filter(plan, cursor.arguments, values + cursor.arguments.size());
    cursor.quick = RemembersReads(cursor) ? nullptr : &items;
  } else if (call.listed_column) {
    cursor.rows = std::make_unique<RowsByValue>(cursor, std::move(call.lookups),
                                                *call.listed_column, std::move(call.listed));
  } else if (call.joined_column) {
    cursor.rows = JoinedRows(cursor, std::move(call));
  } else {
    cursor.rows = CallForRows(cursor, call.lookups);
  }
  cursor.eof = !cursor.rows->Next();
  cursor.rowid.reset();
  cursor.rowid_asks = 0;
  cursor.alike.clear();
}

Value ReadFunctionColumn(FunctionCursor& cursor, size_t column) {
  FunctionTable& table = cursor.table;
  if (column < table.argument_count) {
    return column < cursor.arguments.size() ? cursor.arguments[column] : Value();
  }
  if (!table.named[column].empty()) {
    Value value = cursor.rows->GetNamed(table.named[column]);
    cursor.type_check.Require(cursor.arguments.at(0), column, value);
    return value;
  }
  Value value = cursor.rows->Get(column - table.argument_count);
  if (RemembersReads(cursor)) {
    table.read[{cursor.rows->rowid().value(), column}] = DigestCell(Borrow(value));
  }
  return value;
}

// Given a length, SQLite reallocates a text to end it with a NUL, for each function that reads it.
void SetEndedResult(sqlite3_context* context, const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr || text->find('\0') != std::string::npos)
    return SetResult(context, Borrow(value));
  sqlite3_result_text(context, text->c_str(), -1, SQLITE_TRANSIENT);
}

// Inlined, it would slow the quick columns.
[[gnu::noinline]] int GiveFunctionColumn(FunctionCursor& cursor, sqlite3_context* context,
                                         size_t column) noexcept {
  if (sqlite3_vtab_nochange(context) != 0) return SQLITE_OK;
  if (const char* text = cursor.may_be_written
                             ? nullptr
                             : cursor.rows->LastingText(column - cursor.table.argument_count)) {
    sqlite3_result_text(context, text, -1, SQLITE_STATIC);
    return SQLITE_OK;
  }
  return Guard(cursor.pVtab, [&] { SetEndedResult(context, ReadFunctionColumn(cursor, column)); });
}

// SQLite drops rows of equal rowids from an OR, whose branches may be given different hints. So a
// row without an identity is known by what it holds, and by how many like it came before.
int64_t OwnRowid(FunctionCursor& cursor) {
  if (const auto rowid = cursor.rows->rowid()) return *rowid;
  if (!cursor.rowid) {
    uint64_t digest = 0;
    for (size_t i = 0; i < cursor.table.function.columns.size(); ++i) {
      const FunctionColumn& column = cursor.table.function.columns[i];
      if (column.hidden || !cursor.table.session->grant().Has(column.share)) continue;
      digest = Digest(ToText(Borrow(cursor.rows->Get(i))), digest + i);
    }
    cursor.rowid = static_cast<int64_t>(digest + cursor.alike[digest]++);
  }
  return *cursor.rowid;
}

// A row of the past differs from that row at any other time, and is known by its sign.
int64_t FunctionRowid(FunctionCursor& cursor) {
  const int64_t rowid = OwnRowid(cursor);
  const Value* as_of = cursor.as_of();
  if (as_of == nullptr) return rowid;
  return static_cast<int64_t>(Digest(ToText(Borrow(*as_of)), static_cast<uint64_t>(rowid))) |
         INT64_MIN;
}

void AddFunctionCursor(sqlite3_module& module) {
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) noexcept {
    return Guard(table, [&] {
      FunctionTable& function = FunctionTableOf(table);
      function.session->RequireShared(function.function.share);
      if (function.session->has_vault() && !function.session->database().held()) {
        function.read.clear();
      }
      *cursor = new FunctionCursor(function);
    });
  };
  module.xClose = CloseCursor<FunctionCursor>;
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int number, const char* plan, int /*count*/,
                      sqlite3_value** values) noexcept {
    return Guard(cursor->pVtab,
                 [&] { FilterFunction(FunctionCursorOf(cursor), number, plan, values); });
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) noexcept {
    FunctionCursor& ours = FunctionCursorOf(cursor);
    if (ours.quick != nullptr) {
      ours.eof = !ours.quick->Next();
      return SQLITE_OK;
    }
    ours.rowid.reset();
    ours.rowid_asks = 0;
    return Guard(cursor->pVtab, [&] { ours.eof = !ours.rows->Next(); });
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) noexcept {
    return FunctionCursorOf(cursor).eof ? 1 : 0;
  };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) noexcept {
    const FunctionCursor& ours = FunctionCursorOf(cursor);
    const auto index = static_cast<size_t>(column);
    if (ours.quick != nullptr &&
        ours.quick->QuickColumn(context, index - ours.table.argument_count)) {
      return SQLITE_OK;
    }
    return GiveFunctionColumn(FunctionCursorOf(cursor), context, index);
  };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) noexcept {
    return Guard(cursor->pVtab, [&] {
      FunctionCursor& ours = FunctionCursorOf(cursor);
      *rowid = FunctionRowid(ours);
      if (RemembersReads(ours)) ours.pending->Asked(*rowid, ++ours.rowid_asks);
    });
  };
}

sqlite3_module MakeFunctionModule(bool writes) {
  sqlite3_module module = BasicModule(writes);
  module.xConnect = [](sqlite3* /*connection*/, void* registered, int /*count*/,
                       const char* const* /*arguments*/, sqlite3_vtab** connected,
                       char** message) noexcept {
    const auto session = Session::Of(registered);
    const void* function = static_cast<Registration*>(registered)->declared;
    return Guard(*session, *message, [&] {
      *connected = new FunctionTable(session, *static_cast<const TableFunction*>(function));
    });
  };
  module.xBestIndex = [](sqlite3_vtab* table, sqlite3_index_info* info) noexcept {
    int verdict = SQLITE_OK;
    const int result = Guard(table, [&] { verdict = PlanFunction(FunctionTableOf(table), *info); });
    return result != SQLITE_OK ? result : verdict;
  };
  AddFunctionCursor(module);
  if (!writes) return module;
  module.xUpdate = [](sqlite3_vtab* table, int count, sqlite3_value** values,
                      sqlite3_int64* rowid) noexcept {
    return Guard(table, [&] {
      *rowid = WriteListRow(FunctionTableOf(table), {values, static_cast<size_t>(count)});
    });
  };
  return module;
}

}  // namespace

void AddTableFunctionModules(const Functions& functions, Modules& modules) {
  static const sqlite3_module reading = MakeFunctionModule(false);
  static const sqlite3_module writing = MakeFunctionModule(true);
  for (const TableFunction& function : functions.tables) {
    modules.table_functions.push_back({function.declaration.name,
                                       function.writes ? &writing : &reading, &function,
                                       function.table_columns});
  }
}

}  // namespace datanotes
