#include "vtab/registry.h"

#include <algorithm>
#include <sstream>

#include "journal/capture/metastore_file.h"
#include "vault/text.h"
#include "vtab/host_sql.h"
#include "vtab/module.h"
#include "vtab/scalar_function.h"
#include "vtab/table/layout.h"
#include "vtab/table/note_module.h"
#include "vtab/table_function.h"
#include "vtab/view_table.h"

namespace datanotes {
namespace {

constexpr std::string_view kNoteModuleName = "datanotes";
constexpr std::string_view kViewModuleName = "datanotes_view";

// A table or view that the connection has, of anyone's making.
struct Existing {
  std::string schema;
  std::string name;
  std::string use;  // Of one of ours: what follows USING.

  bool ours() const { return !use.empty(); }
  bool published() const { return use.find("', '") != std::string::npos; }
};

// By folded name. A table in `temp` hides one in `main`.
std::multimap<std::string, Existing> ExistingTables(sqlite3* connection) {
  std::multimap<std::string, Existing> tables;
  for (const auto& database : QuerySql(connection, "PRAGMA database_list")) {
    const std::string& schema = database[1];
    for (const auto& row :
         QuerySql(connection, fmt::format("SELECT name, sql FROM {}.sqlite_master "
                                          "WHERE type != 'trigger'",
                                          QuoteName(schema)))) {
      const size_t use = row[1].find(fmt::format(" USING {}", kNoteModuleName));
      const bool ours = row[1].starts_with("CREATE VIRTUAL TABLE") && use != std::string::npos;
      tables.emplace(Fold(row[0]), Existing{schema, row[0], ours ? row[1].substr(use + 7) : ""});
    }
  }
  return tables;
}

// Where tables can be made without altering a file of the user's.
std::string OwnSchema(sqlite3* connection) {
  return IsInMemory(connection, "main") ? "main" : "temp";
}

}  // namespace

struct Registry::Wanted {
  std::string full_name;
  std::string short_name;  // The full one, if a shorter one is ambiguous.
  std::string_view module_name;
  const sqlite3_module* module;
  uint64_t layout;

  std::string use() const { return fmt::format("{}({})", module_name, QuoteText(full_name)); }
};

std::vector<Registry::Wanted> Registry::WantedBy(const Schema& schema) {
  std::vector<Wanted> wanted;
  for (const Table& table : schema.tables) {
    wanted.push_back(
        {table.full_name, table.sql_name, kNoteModuleName, &NoteModule(), LayoutDigest(table)});
  }
  for (const StoredView& view : schema.views) {
    wanted.push_back({view.full_name, view.sql_name, kViewModuleName, &EponymousViewModule(),
                      ViewLayoutDigest(schema, view)});
  }
  return wanted;
}

void Registry::Install() {
  for (const ScalarFunction& function : functions_.scalars) RegisterScalar(session_, function);
  for (const WritingFunction& function : functions_.writers) RegisterWriter(session_, function);
  for (const TableFunction& function : functions_.tables) RegisterTableFunction(session_, function);
  session_.transaction().Register();
  CreateModule(session_, std::string(kNoteModuleName), NoteModule());
  CreateModule(session_, std::string(kViewModuleName), ViewModule());
}

void Registry::Refresh() {
  Database& database = session_.database();
  try {
    Follow(database.Read().schema());
  } catch (const Error&) {
    Follow(database.Peek().schema());
    StandInForUnknownTables();
    throw;
  }
}

// A broken metastore cannot tell us its tables, and "no such table" would hide the cause. So each
// key that may be one gets a module, which fails to connect with the real error.
void Registry::StandInForUnknownTables() {
  const auto file = ReadMetastoreFile(session_.database().journal().files());
  std::istringstream lines(file ? file->contents.bytes : "");
  for (std::string line; std::getline(lines, line);) {
    const std::string name(Trim(line.substr(0, line.find(':'))));
    const bool is_name =
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
    if (is_name && !name.empty() && !modules_.contains(name)) AddModule(name, NoteModule(), 0);
  }
}

void Registry::Follow(const Schema& schema) {
  for (const auto& row : QuerySql(session_.connection(), "PRAGMA module_list")) {
    if (!modules_.contains(row[0])) foreign_modules_.insert(Fold(row[0]));
  }
  FollowModules(schema);
  FollowTables(WantedBy(schema));
}

void Registry::AddModule(const std::string& name, const sqlite3_module& module, uint64_t layout) {
  if (foreign_modules_.contains(name)) return;
  const auto [known, is_new] = modules_.try_emplace(name, layout);
  if (is_new || std::exchange(known->second, layout) != layout)
    CreateModule(session_, name, module);
}

void Registry::FollowModules(const Schema& schema) {
  const auto before = modules_;
  std::set<std::string> names;
  for (const Wanted& table : WantedBy(schema)) {
    for (const std::string& name : {table.full_name, table.short_name}) {
      AddModule(name, *table.module, table.layout);
      names.insert(name);
    }
  }
  // The module of a table that is gone stays, in case that is rolled back, but must connect anew.
  for (const auto& [name, layout] : before) {
    if (!names.contains(name) && layout != 0) AddModule(name, NoteModule(), 0);
  }
  if (modules_ == before) return;
  for (const TableFunction& function : functions_.tables) {
    if (function.table_columns) RegisterTableFunction(session_, function);
  }
}

void Registry::FollowTables(const std::vector<Wanted>& wanted) {
  sqlite3* connection = session_.connection();
  const std::string schema = OwnSchema(connection);
  // BEGIN IMMEDIATE shows in `temp` only once that is open.
  TrySql(connection, "SELECT 1 FROM temp.sqlite_master LIMIT 0");
  const auto existing = ExistingTables(connection);
  const auto is_disposable = [&](const Existing& table) {
    return table.ours() && !table.published() && table.schema == schema;
  };
  const auto taken = [&](const std::string& name) {
    const auto [first, end] = existing.equal_range(name);
    return name.starts_with("sqlite_") ||
           std::any_of(first, end, [](const auto& entry) { return !entry.second.ours(); });
  };

  std::map<std::string, const Wanted*> missing;
  for (const Wanted& table : wanted) {
    const std::string& name = taken(table.short_name) ? table.full_name : table.short_name;
    sql_names_[table.full_name] = name;
    missing[name] = &table;
  }
  bool reconnect = false;
  for (const auto& [name, table] : existing) {
    const auto want = missing.find(name);
    const auto connected = layouts_.find(name);
    const bool stale = want != missing.end() && connected != layouts_.end() &&
                       connected->second != want->second->layout;
    if (!is_disposable(table)) {
      reconnect = reconnect || (stale && table.ours());
      if (want != missing.end() && table.schema == "main") missing.erase(want);
    } else if (want != missing.end() && !stale && table.use == want->second->use()) {
      missing.erase(want);
    } else if (!TrySql(connection,
                       fmt::format("DROP TABLE {}.{}", schema, QuoteName(table.name)))) {
      reconnect = reconnect || stale;
    }
  }
  for (const auto& [name, table] : missing) {
    TrySql(connection, fmt::format("CREATE VIRTUAL TABLE {}.{} USING {}", schema, QuoteName(name),
                                   table->use()));
  }
  // A published table lies in the user's file, and one that is being read cannot be dropped. Those
  // are connected again and not made again.
  if (reconnect) TrySql(connection, "PRAGMA writable_schema = RESET");
}

std::string Registry::SqlName(const std::string& full_name) const {
  const auto found = sql_names_.find(full_name);
  return found != sql_names_.end() ? found->second : full_name;
}

std::string Registry::PublishedVault() const {
  if (OwnSchema(session_.connection()) == "main") return "";
  for (const auto& [name, table] : ExistingTables(session_.connection())) {
    if (table.schema != "main" || !table.published()) continue;
    const size_t start = table.use.find("', '") + 3;
    return UnquoteText(table.use.substr(start, table.use.rfind(')') - start));
  }
  return "";
}

}  // namespace datanotes
