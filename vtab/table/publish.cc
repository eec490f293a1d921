#include "vtab/table/publish.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "journal/sqlite/sql.h"
#include "journal/views/translate.h"
#include "vtab/host/host_sql.h"
#include "vtab/host/host_tables.h"
#include "vtab/host/publication.h"
#include "vtab/host/session.h"
#include "vtab/table/modules.h"

namespace datanotes {
namespace {

struct Published {
  std::string name;
  std::string full_name;
  const Table* table = nullptr;  // Null for a view.
};

std::string FullNameToPublish(const Schema& schema, const std::string& name) {
  const auto view = schema.view_by_name.find(Fold(Trim(name)));
  if (schema.FindTable(name) != nullptr || view == schema.view_by_name.end() ||
      view->second == nullptr) {
    return schema.GetTable(name).full_name;
  }
  TranslateView(schema, *view->second);  // Throws if it cannot be served.
  return view->second->full_name;
}

std::vector<Published> ChooseToPublish(Session& session, const Schema& schema,
                                       const std::optional<std::vector<std::string>>& names) {
  const Registry& registry = session.registry();
  std::set<std::string> named;
  for (const std::string& name : names.value_or(std::vector<std::string>())) {
    named.insert(FullNameToPublish(schema, name));
  }
  std::vector<Published> chosen;
  for (const Table& table : schema.tables) {
    if (names && !named.contains(table.full_name)) continue;
    chosen.push_back({registry.SqlName(table.full_name), table.full_name, &table});
  }
  for (const StoredView& view : schema.views) {
    if (names ? !named.contains(view.full_name) : !IsViewShared(schema, view, session.grant()))
      continue;
    chosen.push_back({registry.SqlName(view.full_name), view.full_name});
  }
  return chosen;
}

// Ahead of the rest, since SQLite drops no ordinary table under the statement that encloses that.
// They are empty and hidden, so nothing is lost if the rest fails.
void DropPlaceholders(sqlite3* connection, const std::vector<Published>& chosen) {
  for (const HostTable& host : HostTablesIn(connection, "main")) {
    const auto replaces = [&](const Published& each) {
      return each.table != nullptr && SameName(each.name, host.name) &&
             IsPlaceholder(connection, host, *each.table);
    };
    if (std::any_of(chosen.begin(), chosen.end(), replaces)) {
      RunSql(connection, fmt::format("DROP TABLE main.{}", QuoteName(host.name)));
    }
  }
}

// The statements that drop what was published before.
std::string ClearingSql(sqlite3* connection) {
  std::string sql;
  for (const HostTable& host : HostTablesIn(connection, "main")) {
    if (host.ours()) sql += fmt::format("DROP TABLE main.{};", QuoteName(host.name));
  }
  return sql;
}

std::string CreatingSql(const std::vector<Published>& chosen, Publication publication) {
  const std::string of_table = publication.Text();
  std::set<std::string> tables;
  for (const Published& each : chosen) {
    if (each.table != nullptr) tables.insert(each.full_name);
  }
  publication.grant.tables = std::move(tables);
  const std::string of_view = publication.Text();
  std::string sql;
  for (const Published& each : chosen) {
    const bool is_table = each.table != nullptr;
    sql += fmt::format("CREATE VIRTUAL TABLE main.{} USING {}({}, {});", QuoteName(each.name),
                       is_table ? kNoteModuleName : kViewModuleName, QuoteText(each.full_name),
                       QuoteText(is_table ? of_table : of_view));
  }
  return sql;
}

}  // namespace

std::vector<std::string> Publish(Session& session, const PublishOptions& options) {
  sqlite3* connection = session.connection();
  if (IsInMemory(connection, "main")) {
    Fail(Code::kInvalid,
         "this connection's database is in memory, so nothing would be saved; open a database file "
         "first, as in: sqlite3 notes.db");
  }
  const Snapshot snapshot = session.database().Read();
  const Schema& schema = snapshot.schema();
  session.registry().Follow(schema);
  const std::vector<Published> chosen = ChooseToPublish(session, schema, options.tables);
  if (chosen.empty() && options.shares != Share::kRows) {
    Fail(Code::kInvalid, "a file keeps what it shares with its tables; publish at least one");
  }
  std::vector<std::string> names;
  names.reserve(chosen.size());
  for (const Published& each : chosen) names.push_back(each.name);
  if (options.dry_run) return names;

  Publication publication = Publication::Of(session.database().engine().root(), schema.path,
                                            sqlite3_db_filename(connection, "main"));
  publication.grant.shares = options.shares;
  DropPlaceholders(connection, chosen);
  const std::string sql = ClearingSql(connection) + CreatingSql(chosen, publication);
  session.transaction().anchor().Enclose([&] {
    const Registry::Dropping dropping(session.registry());
    RunSql(connection, sql);
  });
  // The temporary tables of the same names would hide the published ones.
  session.registry().Follow(schema);
  return names;
}

}  // namespace datanotes
