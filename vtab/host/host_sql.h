#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "journal/sqlite/api.h"

// SQL on the host's own connection. Failures throw HostError.
namespace datanotes {

struct FinalizeSql {
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};
using PreparedSql = std::unique_ptr<sqlite3_stmt, FinalizeSql>;

PreparedSql PrepareSql(sqlite3* connection, const std::string& sql);
void RunSql(sqlite3* connection, const std::string& sql);
// For what a host may refuse. Whether it succeeded. An interrupt, or a failure of memory or disk,
// still throws, since SQLite may have rolled the host's transaction back for it.
bool TrySql(sqlite3* connection, const std::string& sql);
// Each row's columns as text; NULL is "".
std::vector<std::vector<std::string>> QuerySql(sqlite3* connection, const std::string& sql);

std::string QuoteName(std::string_view name);
std::string QuoteText(std::string_view text);
// The reverse of either; anything else stays as it is.
std::string UnquoteText(std::string_view quoted);

// Whether the database `schema` has no file of the user's.
bool IsInMemory(sqlite3* connection, const char* schema);

bool IsQueryOnly(sqlite3* connection);

// Whether the host has called sqlite3_interrupt, or its progress handler says to stop. For
// CheckInterrupt.
bool AsksToStop(sqlite3* connection);

// Has each virtual table connect again before its next use. It works under an interrupt too.
void ReconnectTables(sqlite3* connection);

// The statements that have begun and not ended, the last prepared first.
std::vector<sqlite3_stmt*> RunningStatements(sqlite3* connection);

// The statement that is calling us, among those that write if `writing`; null if there is none. It
// looks no further than it must, since a host such as Node keeps thousands that it has yet to
// collect.
sqlite3_stmt* SteppedStatement(sqlite3* connection, bool writing);

}  // namespace datanotes
