#include "vtab/time_guard/running_sql.h"

#include <algorithm>

#include "journal/sqlite/sql.h"
#include "vtab/host/host_sql.h"

namespace datanotes {

std::vector<BusyStatement> BusyStatements(sqlite3* connection) {
  std::vector<BusyStatement> busy;
  for (sqlite3_stmt* statement : RunningStatements(connection)) {
    const char* sql = sqlite3_sql(statement);
    if (sql != nullptr) busy.push_back({Tokenize(sql), sqlite3_data_count(statement) == 0});
  }
  return busy;
}

bool HasKeyword(Tokens tokens, std::initializer_list<std::string_view> words) {
  return std::any_of(tokens.begin(), tokens.end(), [&](const Token& token) {
    return token.IsAny(words) || HasKeyword(token.children, words);
  });
}

bool AnySql(const std::vector<BusyStatement>& busy, const HostSchema& host,
            const std::function<bool(Tokens)>& holds) {
  const std::vector<HostObject>& programs = host.programs();
  return std::any_of(busy.begin(), busy.end(),
                     [&](const BusyStatement& each) { return holds(each.tokens); }) ||
         std::any_of(programs.begin(), programs.end(),
                     [&](const HostObject& each) { return holds(Tokenize(each.sql)); });
}

bool MayRunSql(sqlite3* connection, const std::function<bool(Tokens, HostSchema&)>& holds) {
  try {
    HostSchema host(connection);
    return AnySql(BusyStatements(connection), host,
                  [&](Tokens tokens) { return holds(tokens, host); });
  } catch (const UnclearSql&) {
    return true;
  } catch (const SqlError&) {  // Such as a lock on an attached database.
    return true;
  }
}

}  // namespace datanotes
