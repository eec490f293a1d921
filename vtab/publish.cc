#include "vtab/publish.h"

#include <map>

#include "vault/error.h"
#include "vtab/host_sql.h"
#include "vtab/session.h"
#include "vtab/view/translate.h"

namespace datanotes {
namespace {

bool CanBeServed(const Schema& schema, const StoredView& view) {
  try {
    TranslateView(schema, view);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// The statements that bring the file to `wanted`, which maps each name to what follows USING.
std::string PublishingSql(sqlite3* connection, const std::map<std::string, std::string>& wanted) {
  std::string sql;
  for (const auto& row : QuerySql(connection,
                                  "SELECT name FROM main.sqlite_master WHERE type = 'table' AND "
                                  "(sql GLOB 'CREATE VIRTUAL TABLE * USING datanotes(*' OR "
                                  "sql GLOB 'CREATE VIRTUAL TABLE * USING datanotes_view(*')")) {
    sql += fmt::format("DROP TABLE main.{};", QuoteName(row[0]));
  }
  for (const auto& [name, use] : wanted) {
    sql += fmt::format("CREATE VIRTUAL TABLE main.{} USING {};", QuoteName(name), use);
  }
  return sql;
}

}  // namespace

std::vector<std::string> Publish(Session& session, bool dry_run) {
  sqlite3* connection = session.connection();
  const char* file = sqlite3_db_filename(connection, "main");
  if (file == nullptr || *file == '\0') {
    Fail(Code::kInvalid,
         "this connection's database is in memory, so nothing would be saved; open a database file "
         "first, as in: sqlite3 notes.db");
  }
  const Snapshot snapshot = session.database().Read();
  session.registry().Follow(snapshot.schema());
  const std::string vault = QuoteText(session.database().journal().root());
  std::vector<std::string> names;
  std::map<std::string, std::string> wanted;
  for (const Table& table : snapshot.schema().tables) {
    names.push_back(session.SqlName(table));
    wanted[names.back()] = fmt::format("datanotes({}, {})", QuoteText(table.full_name), vault);
  }
  for (const StoredView& view : snapshot.schema().views) {
    if (!CanBeServed(snapshot.schema(), view)) continue;
    names.push_back(session.registry().SqlName(view.full_name));
    wanted[names.back()] = fmt::format("datanotes_view({}, {})", QuoteText(view.full_name), vault);
  }
  if (dry_run) return names;
  try {
    RunSql(connection, fmt::format("BEGIN; {} COMMIT", PublishingSql(connection, wanted)));
  } catch (...) {
    TrySql(connection, "ROLLBACK");
    throw;
  }
  // The temporary tables of the same names would hide the published ones.
  session.registry().Follow(snapshot.schema());
  return names;
}

}  // namespace datanotes
