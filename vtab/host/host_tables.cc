#include "vtab/host/host_tables.h"

#include <fmt/format.h>

#include <set>
#include <string_view>
#include <utility>

#include "vtab/host/host_sql.h"

namespace datanotes {
namespace {

// No full name holds it.
constexpr std::string_view kBetweenArguments = "', '";

std::string UseOfOurs(const std::string& sql) {
  constexpr std::string_view kUsing = " USING ";
  if (!sql.starts_with("CREATE VIRTUAL TABLE")) return "";
  for (const char* module : {kNoteModuleName, kViewModuleName}) {
    const size_t at = sql.find(fmt::format("{}{}(", kUsing, module));
    if (at != std::string::npos) return sql.substr(at + kUsing.size());
  }
  return "";
}

}  // namespace

bool HostTable::published() const { return use.find(kBetweenArguments) != std::string::npos; }

std::vector<HostTable> HostTablesIn(sqlite3* connection, const std::string& schema) {
  std::vector<HostTable> tables;
  for (const auto& row : QuerySql(
           connection, fmt::format("SELECT name, sql FROM {}.sqlite_master WHERE type != 'trigger'",
                                   QuoteName(schema)))) {
    tables.push_back({schema, row[0], UseOfOurs(row[1]), row[1].starts_with("CREATE TABLE")});
  }
  return tables;
}

bool IsPlaceholder(sqlite3* connection, const HostTable& host, const Table& table) {
  if (!host.ordinary) return false;
  const std::string schema = QuoteName(host.schema);
  const std::string name = QuoteName(host.name);
  int balance = 0;
  for (const auto& row :
       QuerySql(connection, fmt::format("PRAGMA {}.table_info({})", schema, name))) {
    const std::string& column = row.at(1);
    if (table.FindColumn(column) || column == "path" || column == "body") {
      ++balance;
    } else if (column != "index" && column != "id") {  // Clients add these unasked.
      --balance;
    }
  }
  return balance > 0 &&
         QuerySql(connection, fmt::format("SELECT 1 FROM {}.{} LIMIT 1", schema, name)).empty();
}

std::optional<Publication> ReadPublication(sqlite3* connection, const char* schema) {
  if (IsInMemory(connection, schema)) return std::nullopt;
  std::optional<Publication> publication;
  std::set<std::string> full_names;
  for (const HostTable& table : HostTablesIn(connection, schema)) {
    if (!table.published()) continue;
    const size_t first = table.use.find('(') + 1;
    const size_t between = table.use.find(kBetweenArguments);
    const size_t second = between + kBetweenArguments.size() - 1;
    full_names.insert(UnquoteText(table.use.substr(first, between + 1 - first)));
    if (publication) continue;
    publication =
        Publication::Parse(UnquoteText(table.use.substr(second, table.use.rfind(')') - second)));
  }
  if (publication) publication->grant.tables = std::move(full_names);
  return publication;
}

}  // namespace datanotes
