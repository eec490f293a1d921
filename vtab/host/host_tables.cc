#include "vtab/host/host_tables.h"

#include <fmt/format.h>

#include <set>
#include <string_view>
#include <utility>

#include "journal/sqlite/sql.h"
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

bool Resembles(sqlite3* connection, const HostTable& host, const Table& table) {
  if (!host.ordinary) return false;
  int shared = 0;
  int others = 0;
  for (const auto& row : QuerySql(
           connection,
           fmt::format("PRAGMA {}.table_info({})", QuoteName(host.schema), QuoteName(host.name)))) {
    const std::string& column = row.at(1);
    if (table.FindColumn(column) || column == "path" || column == "body") {
      ++shared;
    } else if (column != "index" && column != "id") {  // Clients add these unasked.
      ++others;
    }
  }
  return shared > 0 && shared >= others;
}

bool IsPlaceholder(sqlite3* connection, const HostTable& host, const Table& table) {
  return Resembles(connection, host, table) &&
         QuerySql(connection, fmt::format("SELECT 1 FROM {}.{} LIMIT 1", QuoteName(host.schema),
                                          QuoteName(host.name)))
             .empty();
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
