#include "vtab/function/stored_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "base/error.h"
#include "journal/sqlite/sql.h"
#include "journal/sqlite/tokens.h"
#include "vtab/host/host_sql.h"

namespace datanotes {
namespace {

// Only a write does, or a pragma such as integrity_check.
bool MayRunChecks(sqlite3_stmt* statement) {
  const char* sql = sqlite3_sql(statement);
  return sqlite3_stmt_readonly(statement) == 0 || sql == nullptr ||
         LowerSqlName(sql).find("pragma") != std::string::npos;
}

bool HasCallInCheck(Tokens tokens, std::string_view function, bool in_check) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (in_check && token.IsName() && token.text == function && At(tokens, i + 1).IsGroup()) {
      return true;
    }
    const bool is_check = i > 0 && tokens[i - 1].Is("check");
    if (HasCallInCheck(token.children, function, in_check || is_check)) return true;
  }
  return false;
}

bool MayCallInCheck(const std::string& definition, std::string_view function) {
  try {
    return HasCallInCheck(Tokenize(definition), function, /*in_check=*/false);
  } catch (const UnclearSql&) {
    return true;
  }
}

}  // namespace

void RefuseCallFromCheck(sqlite3* connection, const std::string& function) {
  if (std::ranges::none_of(RunningStatements(connection), MayRunChecks)) return;
  for (const auto& database : QuerySql(connection, "PRAGMA database_list")) {
    const std::string& schema = database.at(1);
    if (schema == "temp") continue;
    const std::string mentions =
        fmt::format("SELECT name, sql FROM {}.sqlite_master WHERE instr(lower(sql), {})",
                    QuoteName(schema), QuoteText(function));
    for (const auto& table : QuerySql(connection, mentions)) {
      if (!MayCallInCheck(table.at(1), function)) continue;
      Fail(Code::kInvalid,
           "unsafe use in a CHECK of the table {}.{}; call it in a SELECT of your own", schema,
           table.at(0));
    }
  }
}

}  // namespace datanotes
