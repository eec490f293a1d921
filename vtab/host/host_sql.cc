#include "vtab/host/host_sql.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/progress.h"
#include "vtab/host/guard.h"

namespace datanotes {
namespace {

std::string Enclose(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

}  // namespace

void RunSql(sqlite3* connection, const std::string& sql) {
  const int result = sqlite3_exec(connection, sql.c_str(), nullptr, nullptr, nullptr);
  if (result != SQLITE_OK) throw HostError(result, sqlite3_errmsg(connection));
}

bool TrySql(sqlite3* connection, const std::string& sql) {
  const int result = sqlite3_exec(connection, sql.c_str(), nullptr, nullptr, nullptr);
  for (const int failure : {SQLITE_INTERRUPT, SQLITE_NOMEM, SQLITE_IOERR, SQLITE_FULL}) {
    if ((result & 0xff) == failure) throw HostError(result, sqlite3_errmsg(connection));
  }
  return result == SQLITE_OK;
}

PreparedSql PrepareSql(sqlite3* connection, const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  const int result = sqlite3_prepare_v2(connection, sql.c_str(), -1, &statement, nullptr);
  if (result != SQLITE_OK) throw HostError(result, sqlite3_errmsg(connection));
  return PreparedSql(statement);
}

std::vector<std::vector<std::string>> QuerySql(sqlite3* connection, const std::string& sql) {
  const PreparedSql statement = PrepareSql(connection, sql);
  std::vector<std::vector<std::string>> rows;
  int result = SQLITE_OK;
  while ((result = sqlite3_step(statement.get())) == SQLITE_ROW) {
    auto& row = rows.emplace_back();
    for (int i = 0; i < sqlite3_column_count(statement.get()); ++i) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement.get(), i));
      row.emplace_back(text != nullptr ? text : "");
    }
  }
  if (result != SQLITE_DONE) throw HostError(result, sqlite3_errmsg(connection));
  return rows;
}

std::string QuoteName(std::string_view name) { return Enclose(name, '"'); }

std::string QuoteText(std::string_view text) { return Enclose(text, '\''); }

std::string UnquoteText(std::string_view quoted) {
  if (quoted.size() < 2 || (quoted.front() != '\'' && quoted.front() != '"'))
    return std::string(quoted);
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size(); i += quoted[i] == quoted.front() ? 2 : 1)
    text += quoted[i];
  return text;
}

bool IsInMemory(sqlite3* connection, const char* schema) {
  const char* file = sqlite3_db_filename(connection, schema);
  return file == nullptr || *file == '\0';
}

bool IsQueryOnly(sqlite3* connection) {
  try {
    const auto rows = QuerySql(connection, "PRAGMA query_only");
    return !rows.empty() && rows.front().front() != "0";
  } catch (const HostError& error) {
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

namespace {

sqlite3_stmt* NextRunning(sqlite3* connection, sqlite3_stmt* after) {
  sqlite3_stmt* next = sqlite3_next_stmt(connection, after);
  while (next != nullptr && sqlite3_stmt_busy(next) == 0)
    next = sqlite3_next_stmt(connection, next);
  return next;
}

}  // namespace

std::vector<sqlite3_stmt*> RunningStatements(sqlite3* connection) {
  std::vector<sqlite3_stmt*> running;
  for (sqlite3_stmt* each = nullptr; (each = NextRunning(connection, each)) != nullptr;) {
    running.push_back(each);
  }
  return running;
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
