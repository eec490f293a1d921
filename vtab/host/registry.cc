#include "vtab/host/registry.h"

#include <sstream>
#include <utility>

#include "base/text.h"
#include "journal/capture/metastore_file.h"
#include "journal/sqlite/sql.h"
#include "vtab/host/host_sql.h"
#include "vtab/host/host_tables.h"

namespace datanotes {
namespace {

// By folded name. A table in `temp` hides one in `main`.
std::multimap<std::string, HostTable> ExistingTables(sqlite3* connection) {
  std::multimap<std::string, HostTable> tables;
  for (const auto& database : QuerySql(connection, "PRAGMA database_list")) {
    for (const HostTable& table : HostTablesIn(connection, database[1])) {
      tables.emplace(Fold(table.name), table);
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
  const Table* table = nullptr;  // Null for a view.

  std::string use() const { return fmt::format("{}({})", module_name, QuoteText(full_name)); }
};

std::vector<Registry::Wanted> Registry::WantedBy(const Schema& schema) const {
  std::vector<Wanted> wanted;
  const Grant& grant = host_.grant();
  if (grant.tables) return wanted;  // A guest that gets what is published, and no more.
  for (const Table& table : schema.tables) {
    wanted.push_back({table.full_name, table.sql_name, kNoteModuleName, given_.table,
                      given_.table_layout(table), &table});
  }
  for (const StoredView& view : schema.views) {
    if (host_.is_guest() && !given_.is_view_shared(schema, view, grant)) continue;
    wanted.push_back({view.full_name, view.sql_name, kViewModuleName, given_.view,
                      given_.view_layout(schema, view)});
  }
  return wanted;
}

// Under a running statement SQLite neither removes nor replaces a scalar function. So a failure
// cannot be taken back, and the next load goes on from it.
void Registry::Install() {
  if (installed_) return;
  for (size_t& i = scalars_installed_; i < given_.scalars.size(); ++i) given_.scalars[i](host_);
  RegisterTableFunctions();
  for (const Modules::Named& named : given_.others) Register(named);
  installed_ = true;
}

void Registry::RegisterTableFunctions() {
  for (const Modules::Named& function : given_.table_functions) Register(function);
}

void Registry::Forget() {
  for (const auto& [name, layout] : std::exchange(modules_, {})) {
    sqlite3_create_module_v2(host_.connection(), name.c_str(), nullptr, nullptr, nullptr);
  }
  RegisterTableFunctions();
  FollowTables({});
  TrySql(host_.connection(), "PRAGMA writable_schema = RESET");
}

void Registry::Refresh() {
  Database& database = host_.database();
  try {
    Follow(database.Read().schema());
  } catch (const Error&) {
    Follow(database.Peek().schema());
    if (!host_.is_guest()) StandInForUnknownTables();
    throw;
  }
}

// A broken metastore cannot tell us its tables, and "no such table" would hide the cause. So each
// key that may be one gets a module, which fails to connect with the real error.
void Registry::StandInForUnknownTables() {
  const auto file = ReadMetastoreFile(host_.database().engine().files());
  std::istringstream lines(file ? file->contents.bytes : "");
  for (std::string line; std::getline(lines, line);) {
    const std::string name(Trim(line.substr(0, line.find(':'))));
    const bool is_name =
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
    if (is_name && !name.empty() && !modules_.contains(name)) AddModule(name, *given_.table, 0);
  }
}

void Registry::Follow(const Schema& schema) {
  for (const auto& row : QuerySql(host_.connection(), "PRAGMA module_list")) {
    if (!modules_.contains(row[0])) foreign_modules_.insert(Fold(row[0]));
  }
  FollowModules(schema);
  FollowTables(WantedBy(schema));
  tables_of_ = modules_of_;
}

Registry::Followed Registry::HowFollowed(const std::shared_ptr<const Schema>& schema) {
  if (asked_.first.lock() != schema) asked_ = {schema, Digest(schema->text)};
  if (asked_.second != modules_of_) return Followed::kNot;
  return asked_.second == tables_of_ ? Followed::kWholly : Followed::kInModules;
}

void Registry::AddModule(const std::string& name, const sqlite3_module& module, uint64_t layout) {
  if (foreign_modules_.contains(name)) return;
  const auto known = modules_.find(name);
  if (known != modules_.end() && known->second == layout) return;
  host_.CreateModule(name, module);
  modules_[name] = layout;
}

void Registry::FollowModules(const Schema& schema) {
  modules_of_ = Digest(schema.text);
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
    if (!names.contains(name) && layout != 0) AddModule(name, *given_.table, 0);
  }
  if (modules_ == before) return;
  for (const Modules::Named& function : given_.table_functions) {
    if (function.table_columns) Register(function);
  }
}

void Registry::FollowTables(const std::vector<Wanted>& wanted) {
  sqlite3* connection = host_.connection();
  const std::string schema = OwnSchema(connection);
  // BEGIN IMMEDIATE shows in `temp` only once that is open.
  TrySql(connection, "SELECT 1 FROM temp.sqlite_master LIMIT 0");
  const auto existing = ExistingTables(connection);
  const auto is_disposable = [&](const HostTable& table) {
    return table.ours() && !table.published() && (table.schema == schema || table.schema == "temp");
  };
  // The names of the ordinary tables that one of ours in `temp` hides.
  std::set<std::string> hidden;
  const auto claim = [&](const Wanted& table, const std::string& name, auto gives_way) {
    bool in_main = false;
    for (auto [each, end] = existing.equal_range(name); each != end; ++each) {
      const HostTable& host = each->second;
      if (host.ours()) continue;
      if (table.table == nullptr || host.schema == "temp" ||
          !gives_way(connection, host, *table.table))
        return false;
      in_main = in_main || host.schema == "main";
    }
    if (in_main) hidden.insert(name);
    return !name.starts_with("sqlite_");
  };

  std::map<std::string, const Wanted*> missing;
  for (const Wanted& table : wanted) {
    const std::string& name =
        claim(table, table.short_name, IsPlaceholder) ? table.short_name : table.full_name;
    sql_names_[table.full_name] = name;
    missing[name] = &table;
    // The full name is the way to the notes when the short one is taken, so rows do not keep it.
    if (claim(table, table.full_name, Resembles) && hidden.contains(table.full_name)) {
      missing[table.full_name] = &table;
    }
  }
  const Dropping dropping(*this);
  bool reconnect = false;
  for (const auto& [name, table] : existing) {
    const auto want = missing.find(name);
    const auto connected = layouts_.find(name);
    const bool stale = want != missing.end() && connected != layouts_.end() &&
                       connected->second != want->second->layout;
    if (!is_disposable(table)) {
      reconnect = reconnect || (stale && table.ours());
      if (want != missing.end() && table.schema == "main" && !hidden.contains(name))
        missing.erase(want);
    } else if (want != missing.end() && !stale && table.use == want->second->use()) {
      missing.erase(want);
    } else if (!TrySql(connection,
                       fmt::format("DROP TABLE {}.{}", table.schema, QuoteName(table.name)))) {
      reconnect = reconnect || stale;
    }
  }
  for (const auto& [name, table] : missing) {
    TrySql(connection,
           fmt::format("CREATE VIRTUAL TABLE {}.{} USING {}",
                       hidden.contains(name) ? "temp" : schema, QuoteName(name), table->use()));
  }
  // A published table lies in the user's file, and one that is being read cannot be dropped. Those
  // are connected again and not made again.
  if (reconnect) ReconnectTables(connection);
}

std::string Registry::SqlName(const std::string& full_name) const {
  const auto found = sql_names_.find(full_name);
  return found != sql_names_.end() ? found->second : full_name;
}

}  // namespace datanotes
