#include "vtab/table_function.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "vault/text.h"
#include "vtab/collations.h"
#include "vtab/host_sql.h"
#include "vtab/module.h"
#include "vtab/values.h"

namespace datanotes {
namespace {

// Its columns are the arguments, hidden; then the declared ones; then those of the tables, hidden.
struct FunctionTable : VirtualTable {
  FunctionTable(std::shared_ptr<Session> owner, const TableFunction& declared)
      : VirtualTable(std::move(owner)), function(declared) {
    subject = function.declaration.name;
  }

  const TableFunction& function;
  size_t argument_count = 0;
  std::vector<std::string> table_columns;
  // Digests of what an UPDATE has read, by rowid and column. With FROM, it may not say what it
  // leaves alone, but gives that back as it was.
  std::map<std::pair<int64_t, size_t>, uint64_t> read;

  // Null if the column is not a declared one.
  const FunctionColumn* Declared(size_t column) const {
    const size_t index = column - argument_count;
    return column >= argument_count && index < function.columns.size() ? &function.columns[index]
                                                                       : nullptr;
  }
};

struct FunctionCursor : sqlite3_vtab_cursor {
  explicit FunctionCursor(FunctionTable& owner)
      : sqlite3_vtab_cursor{}, table(owner), hold(*owner.session) {}

  FunctionTable& table;
  ReadHold hold;
  std::vector<Value> arguments;
  std::unique_ptr<Rows> rows;
  bool eof = true;
  std::optional<int64_t> rowid;
  std::map<uint64_t, uint64_t> alike;
};

FunctionTable& FunctionTableOf(sqlite3_vtab* table) { return *static_cast<FunctionTable*>(table); }

FunctionCursor& FunctionCursorOf(sqlite3_vtab_cursor* cursor) {
  return *static_cast<FunctionCursor*>(cursor);
}

uint64_t DigestCell(const Cell& cell) { return Digest(ToText(cell), cell.index()); }

// A name that several tables have keeps its type only if they agree on it.
void DeclareTableColumns(FunctionTable& table, std::vector<std::string>& columns) {
  Session& session = *table.session;
  if (!table.function.table_columns || !session.has_vault()) return;
  const auto most =
      static_cast<size_t>(sqlite3_limit(session.connection(), SQLITE_LIMIT_COLUMN, -1));
  std::map<std::string, std::pair<std::string, std::string>> types;
  const Snapshot snapshot = session.database().Peek();
  for (const Table& source : snapshot.schema().tables) {
    for (const Column& column : source.columns) {
      const std::string type = DeclareType(session, column, true);
      auto& known = types.try_emplace(Fold(column.name), column.name, type).first->second;
      if (known.second != type) known.second = "BLOB HIDDEN";
    }
  }
  for (const FunctionColumn& column : table.function.columns) types.erase(column.name);
  for (const auto& [folded, column] : types) {
    if (columns.size() == most) break;
    table.table_columns.push_back(column.first);
    columns.push_back(QuoteName(column.first) + " " + column.second);
  }
}

void DeclareFunction(FunctionTable& table) {
  const Declaration& declaration = table.function.declaration;
  table.argument_count = declaration.required.size() + declaration.optional.size() +
                         (declaration.options.empty() ? 0 : 1);
  std::vector<std::string> columns;
  for (size_t i = 1; i <= table.argument_count; ++i) {
    columns.push_back(fmt::format("\"argument {}\" BLOB HIDDEN", i));
  }
  for (const FunctionColumn& column : table.function.columns) {
    columns.push_back(fmt::format("{} {}{}", QuoteName(column.name), column.type,
                                  column.hidden ? " HIDDEN" : ""));
  }
  DeclareTableColumns(table, columns);
  sqlite3* connection = table.session->connection();
  DeclareColumns(connection, fmt::format("{}", fmt::join(columns, ", ")));
  sqlite3_vtab_config(connection, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
  if (table.function.access >= Access::kDirect)
    sqlite3_vtab_config(connection, SQLITE_VTAB_DIRECTONLY);
}

// The plan is the list of the columns whose values xFilter gets.
int PlanFunction(const FunctionTable& table, sqlite3_index_info& info) {
  std::string plan;
  uint64_t given = 0;
  uint64_t postponed = 0;
  int count = 0;
  info.estimatedRows = 10'000;
  for (int i = 0; i < info.nConstraint; ++i) {
    const auto& offered = info.aConstraint[i];
    const auto column = static_cast<size_t>(offered.iColumn);
    if (offered.op != SQLITE_INDEX_CONSTRAINT_EQ || offered.iColumn < 0) continue;
    if (column < table.argument_count) {
      if (offered.usable == 0) postponed |= 1U << column;
      if (offered.usable == 0 || (given & 1U << column) != 0) continue;
      given |= 1U << column;
      info.aConstraintUsage[i].omit = 1;
    } else {
      const FunctionColumn* declared = table.Declared(column);
      if (offered.usable == 0 || declared == nullptr || !declared->lookup ||
          sqlite3_stricmp(sqlite3_vtab_collation(&info, i), "BINARY") != 0) {
        continue;
      }
      info.estimatedRows = 3;
    }
    info.aConstraintUsage[i].argvIndex = ++count;
    plan += fmt::format("{} ", column);
  }
  // The value comes from a later table: have SQLite try another join order.
  if ((postponed & ~given) != 0) return SQLITE_CONSTRAINT;
  // SQLite also plans each branch of an OR without the arguments, and must not choose that.
  const bool incomplete = (info.colUsed & ((1U << table.argument_count) - 1) & ~given) != 0;
  info.estimatedCost = incomplete ? 1e40 : static_cast<double>(info.estimatedRows) * 4;
  info.idxStr = sqlite3_mprintf("%s", plan.c_str());
  info.needToFreeIdxStr = 1;
  return info.idxStr != nullptr ? SQLITE_OK : SQLITE_NOMEM;
}

void FilterFunction(FunctionCursor& cursor, const char* plan, sqlite3_value** values) {
  const FunctionTable& table = cursor.table;
  if (table.function.access == Access::kTrusted) table.session->RequireWritable("the call");
  cursor.arguments.clear();
  Lookups lookups;
  std::istringstream columns(plan);
  for (size_t column = 0; columns >> column; ++values) {
    if (const FunctionColumn* declared = table.Declared(column)) {
      const bool text = declared->type == "TEXT";
      const Cell hint = text ? CellOf(*values) : NumericCellOf(*values);
      if (text ? sqlite3_value_type(*values) == SQLITE_TEXT
               : std::holds_alternative<int64_t>(hint)) {
        lookups[declared->name] = Own(hint);
      }
    } else {
      cursor.arguments.resize(std::max(cursor.arguments.size(), column + 1));
      cursor.arguments[column] = Own(CellOf(*values));
    }
  }
  cursor.eof = true;
  cursor.rows = table.function.rows(
      *table.session, Arguments(table.function.declaration, cursor.arguments), lookups);
  cursor.eof = !cursor.rows->Next();
  cursor.rowid.reset();
  cursor.alike.clear();
}

Value ReadFunctionColumn(FunctionCursor& cursor, size_t column) {
  FunctionTable& table = cursor.table;
  if (column < table.argument_count) {
    return column < cursor.arguments.size() ? cursor.arguments[column] : Value();
  }
  const size_t index = column - table.argument_count;
  if (table.Declared(column) == nullptr) {
    return cursor.rows->GetNamed(table.table_columns[index - table.function.columns.size()]);
  }
  Value value = cursor.rows->Get(index);
  if (table.function.update != nullptr && table.session->database().draft() != nullptr) {
    table.read[{cursor.rows->rowid().value(), column}] = DigestCell(View(value));
  }
  return value;
}

// SQLite drops rows of equal rowids from an OR, whose branches may be given different hints. So a
// row without an identity is known by what it holds, and by how many like it came before.
int64_t FunctionRowid(FunctionCursor& cursor) {
  if (const auto rowid = cursor.rows->rowid()) return *rowid;
  if (!cursor.rowid) {
    uint64_t digest = 0;
    for (size_t i = 0; i < cursor.table.function.columns.size(); ++i) {
      if (cursor.table.function.columns[i].hidden) continue;
      digest = Digest(ToText(View(cursor.rows->Get(i))), digest + i);
    }
    cursor.rowid = static_cast<int64_t>(digest + cursor.alike[digest]++);
  }
  return *cursor.rowid;
}

void UpdateFunctionRow(FunctionTable& table, std::span<sqlite3_value*> values) {
  if (values.size() == 1 || sqlite3_value_type(values[0]) == SQLITE_NULL ||
      CellOf(values[0]) != CellOf(values[1])) {
    Fail(Code::kInvalid, "it takes only UPDATE of its columns; insert and delete through a table");
  }
  const int64_t rowid = sqlite3_value_int64(values[0]);
  Assignments assignments;
  for (size_t column = table.argument_count; table.Declared(column) != nullptr; ++column) {
    sqlite3_value* value = values[column + 2];
    if (sqlite3_value_nochange(value) != 0) continue;
    const auto read = table.read.find({rowid, column});
    if (read == table.read.end() || read->second != DigestCell(CellOf(value))) {
      assignments[table.Declared(column)->name] = CellOf(value);
    }
  }
  table.session->transaction().WriteRow([&](Edits& edits, const Snapshot& start) {
    return table.function.update(edits, start, rowid, assignments);
  });
}

void AddFunctionCursor(sqlite3_module& module) {
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) noexcept {
    return Guard(table, [&] {
      FunctionTable& function = FunctionTableOf(table);
      if (function.session->has_vault() && !function.session->database().held())
        function.read.clear();
      *cursor = new FunctionCursor(function);
    });
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) noexcept {
    delete &FunctionCursorOf(cursor);
    return SQLITE_OK;
  };
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int /*number*/, const char* plan, int /*count*/,
                      sqlite3_value** values) noexcept {
    return Guard(cursor->pVtab, [&] { FilterFunction(FunctionCursorOf(cursor), plan, values); });
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) noexcept {
    FunctionCursor& ours = FunctionCursorOf(cursor);
    ours.rowid.reset();
    return Guard(cursor->pVtab, [&] { ours.eof = !ours.rows->Next(); });
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) noexcept {
    return FunctionCursorOf(cursor).eof ? 1 : 0;
  };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) noexcept {
    if (sqlite3_vtab_nochange(context) != 0) return SQLITE_OK;
    return Guard(cursor->pVtab, [&] {
      SetResult(context,
                View(ReadFunctionColumn(FunctionCursorOf(cursor), static_cast<size_t>(column))));
    });
  };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) noexcept {
    return Guard(cursor->pVtab, [&] { *rowid = FunctionRowid(FunctionCursorOf(cursor)); });
  };
}

sqlite3_module MakeFunctionModule(bool writes) {
  sqlite3_module module = BasicModule(writes);
  module.xConnect = [](sqlite3* /*connection*/, void* registered, int /*count*/,
                       const char* const* /*arguments*/, sqlite3_vtab** connected,
                       char** message) noexcept {
    return Guard(*message, [&] {
      const auto& [session, function] = *static_cast<Registration*>(registered);
      auto table =
          std::make_unique<FunctionTable>(session, *static_cast<const TableFunction*>(function));
      DeclareFunction(*table);
      *connected = table.release();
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
                      sqlite3_int64* /*rowid*/) noexcept {
    return Guard(table, [&] {
      UpdateFunctionRow(FunctionTableOf(table), {values, static_cast<size_t>(count)});
    });
  };
  return module;
}

}  // namespace

void RegisterTableFunction(Session& session, const TableFunction& function) {
  static const sqlite3_module reading = MakeFunctionModule(false);
  static const sqlite3_module writing = MakeFunctionModule(true);
  CreateModule(session, function.declaration.name, function.update != nullptr ? writing : reading,
               &function);
}

}  // namespace datanotes
