#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "journal/sqlite/tokens.h"
#include "vtab/time_guard/host_schema.h"

// The text of what a connection is running, since SQLite tells a table little of it.
namespace datanotes {

struct BusyStatement {
  std::vector<Token> tokens;
  // It holds no row, so it is being stepped. One that holds a row is waiting for its next step or,
  // in newer releases of SQLite, may be in it.
  bool stepping = false;
};

// Throws UnclearSql.
std::vector<BusyStatement> BusyStatements(sqlite3* connection);

// At any depth.
bool HasKeyword(Tokens tokens, std::initializer_list<std::string_view> words);

// Whether `holds` for any of `busy`, or for any view or trigger. Throws UnclearSql.
bool AnySql(const std::vector<BusyStatement>& busy, const HostSchema& host,
            const std::function<bool(Tokens)>& holds);

// The same of the connection's statements, and true if that cannot be told.
bool MayRunSql(sqlite3* connection, const std::function<bool(Tokens, HostSchema&)>& holds);

}  // namespace datanotes
