#pragma once

#include <string>
#include <vector>

#include "journal/sqlite/sql.h"

// What we ask of the host's own connection. Failures throw SqlError.
namespace datanotes {

// For what a host may refuse. Whether it succeeded. An interrupt, or a failure of memory or disk,
// still throws, since SQLite may have rolled the host's transaction back for it.
bool TrySql(sqlite3* connection, const std::string& sql);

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

// A change of the schema fails each running statement that goes on to open an ordinary table.
// Whether there is none.
bool MayChangeSchema(sqlite3* connection);

// The statement that is calling us, among those that write if `writing`; null if there is none. It
// looks no further than it must, since a host such as Node keeps thousands that it has yet to
// collect.
sqlite3_stmt* SteppedStatement(sqlite3* connection, bool writing);

}  // namespace datanotes
