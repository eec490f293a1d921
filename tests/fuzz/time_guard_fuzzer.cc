// The input is an SQL statement, which the guard reads against a fixed schema and never runs.
#define SQLITE_CORE  // So that this file alone calls the linked SQLite directly.

#include <sqlite3ext.h>

#include <optional>
#include <string>
#include <vector>

#include "journal/sqlite/sql.h"
#include "tests/fuzz/fuzzing.h"
#include "vtab/host/guard.h"
#include "vtab/time_guard/time_flow.h"

extern const sqlite3_api_routines* sqlite3_api;

namespace datanotes {
namespace {

using Verdict = TimeFlow::Verdict;

// The guard knows a table only as a virtual one with these columns.
constexpr const char* kSchema = R"(
  CREATE VIRTUAL TABLE film USING fts5(title, rating, version, timestamp);
  CREATE TABLE wanted(n PRIMARY KEY, version);
  CREATE TABLE child(n REFERENCES wanted ON DELETE CASCADE);
  CREATE VIEW stamped(t, v) AS SELECT title, version FROM film;
  CREATE VIEW first AS SELECT * FROM stamped WHERE v + 0 = 1;
  CREATE TRIGGER forget INSTEAD OF DELETE ON stamped WHEN old.v = 1 BEGIN DELETE FROM wanted; END;
  CREATE TRIGGER copy AFTER DELETE ON child BEGIN UPDATE film SET rating = old.n; END;
)";

int KeepRoutines(sqlite3* /*connection*/, char** /*message*/, const sqlite3_api_routines* api) {
  sqlite3_api = api;
  return SQLITE_OK;
}

sqlite3* Host() {
  static sqlite3* const host = [] {
    sqlite3_auto_extension(reinterpret_cast<void (*)()>(&KeepRoutines));
    sqlite3* connection = nullptr;
    sqlite3_open(":memory:", &connection);
    RunSql(connection, kSchema);
    return connection;
  }();
  return host;
}

bool IsOneQuery(const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  const char* rest = nullptr;
  if (sql.find('\0') != std::string::npos || !LowerSqlName(sql).starts_with("select "))
    return false;
  sqlite3_prepare_v2(Host(), sql.c_str(), -1, &statement, &rest);
  const PreparedSql prepared(statement);
  return statement != nullptr && *rest == '\0';
}

struct Reading {
  Verdict verdict;
  std::optional<TimeFlow::Rewrite> rewrite;
};

// Nullopt if the guard gives up, which refuses the statement.
std::optional<Reading> Read(const std::string& sql) {
  static const TimeColumns columns{{"film"}, "version", "timestamp"};
  try {
    HostSchema host(Host());
    const std::vector<Token> tokens = Tokenize(sql);
    TimeFlow(columns, host).AddUses(tokens);
    TimeFlow flow(columns, host);
    const Verdict verdict = flow.Judge(tokens);
    return Reading{verdict, flow.SayWhichVersion(tokens)};
  } catch (const UnclearSql&) {
    return std::nullopt;
  } catch (const SqlError&) {  // SQLite would not describe a table of that name.
    return std::nullopt;
  }
}

}  // namespace

void Fuzz(std::string_view input) {
  const std::string sql(input);
  const std::optional<Reading> reading = Read(sql);
  if (!reading) return;
  const std::optional<Reading> lower = Read(LowerSqlName(sql));
  Promise(lower && lower->verdict == reading->verdict, "letter case changes no verdict", sql);
  if (reading->verdict != Verdict::kHarmful) {
    Promise(!reading->rewrite, "only a refused statement is rewritten", sql);
    return;
  }
  const std::string wrapped = "SELECT 1 FROM (" + sql + "\n)";
  if (!IsOneQuery(sql) || !IsOneQuery(wrapped)) return;
  const std::optional<Reading> outer = Read(wrapped);
  Promise(!outer || outer->verdict == Verdict::kHarmful, "a subquery hides no condition", sql);
}

}  // namespace datanotes
