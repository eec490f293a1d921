#include "vtab/host/host_sql.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/progress.h"

namespace datanotes {
namespace {

sqlite3_stmt* NextRunning(sqlite3* connection, sqlite3_stmt* after) {
  sqlite3_stmt* next = sqlite3_next_stmt(connection, after);
  while (next != nullptr && sqlite3_stmt_busy(next) == 0)
    next = sqlite3_next_stmt(connection, next);
  return next;
}

}  // namespace

bool TrySql(sqlite3* connection, const std::string& sql) {
  const int result = sqlite3_exec(connection, sql.c_str(), nullptr, nullptr, nullptr);
  for (const int failure : {SQLITE_INTERRUPT, SQLITE_NOMEM, SQLITE_IOERR, SQLITE_FULL}) {
    if ((result & 0xff) == failure) CheckSql(connection, result);
  }
  return result == SQLITE_OK;
}

bool IsInMemory(sqlite3* connection, const char* schema) {
  const char* file = sqlite3_db_filename(connection, schema);
  return file == nullptr || *file == '\0';
}

bool IsQueryOnly(sqlite3* connection) {
  try {
    const auto rows = QuerySql(connection, "PRAGMA query_only");
    return !rows.empty() && rows.front().front() != "0";
  } catch (const SqlError& error) {
    if (error.result() != SQLITE_AUTH) throw;
    return false;
  }
}

bool AsksToStop(sqlite3* connection) {
  // sqlite3_is_interrupted is newer than the oldest SQLite that we serve, but each parser looks.
  sqlite3_stmt* nothing = nullptr;
  if (sqlite3_prepare_v2(connection, " ", -1, &nothing, nullptr) == SQLITE_INTERRUPT) return true;
  const size_t asked = TimesAsked();
  if (asked == 0) return false;
  // Only a running statement calls the progress handler, after a number of steps that we cannot
  // learn. Every second one of ours is twice as long, every fourth four times, and so on, which
  // comes to a million steps in the end for a fiftieth of the time.
  constexpr size_t kShortest = 32;
  constexpr int kMostDoublings = 11;
  const std::string count = fmt::format(
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) "
      "SELECT count(*) FROM n",
      kShortest << static_cast<size_t>(std::min(std::countr_zero(asked), kMostDoublings)));
  return sqlite3_exec(connection, count.c_str(), nullptr, nullptr, nullptr) == SQLITE_INTERRUPT;
}

// The pragma acts as it is parsed, and the parser looks for an interrupt only at white space.
void ReconnectTables(sqlite3* connection) {
  sqlite3_exec(connection, R"(PRAGMA"writable_schema"=RESET;)", nullptr, nullptr, nullptr);
}

std::vector<sqlite3_stmt*> RunningStatements(sqlite3* connection) {
  std::vector<sqlite3_stmt*> running;
  for (sqlite3_stmt* each = nullptr; (each = NextRunning(connection, each)) != nullptr;) {
    running.push_back(each);
  }
  return running;
}

bool MayChangeSchema(sqlite3* connection) {
  constexpr size_t kOpcode = 1;
  const auto opens_table = [](const auto& step) {
    return step.at(kOpcode) == "OpenRead" || step.at(kOpcode) == "OpenWrite" ||
           step.at(kOpcode) == "ReopenIdx";
  };
  return std::ranges::none_of(RunningStatements(connection), [&](sqlite3_stmt* statement) {
    const char* sql = sqlite3_sql(statement);
    try {
      return sql == nullptr ||
             std::ranges::any_of(QuerySql(connection, fmt::format("EXPLAIN {}", sql)), opens_table);
    } catch (const SqlError&) {
      return true;
    }
  });
}

// Any other statement that is unfinished rests on a row.
sqlite3_stmt* SteppedStatement(sqlite3* connection, bool writing) {
  sqlite3_stmt* resting = nullptr;
  for (sqlite3_stmt* statement = nullptr;
       (statement = NextRunning(connection, statement)) != nullptr;) {
    if (writing && sqlite3_stmt_readonly(statement) != 0) continue;
    if (sqlite3_data_count(statement) == 0) return statement;
    // Newer releases keep a row through the next step.
    if (resting == nullptr) resting = statement;
  }
  return resting;
}

}  // namespace datanotes
