#include "vtab/in_list.h"

#include <algorithm>
#include <set>
#include <string>

#include "vault/sql_tokens.h"
#include "vtab/guard.h"
#include "vtab/hidden_use/host_schema.h"
#include "vtab/hidden_use/running_sql.h"

namespace datanotes {
namespace {

// One in an ORDER BY compares no list.
bool NamesCollation(Tokens tokens) {
  bool ordering = false;
  for (const Token& token : tokens) {
    if (token.IsAny({"order", ";"})) ordering = token.Is("order");
    if ((token.Is("collate") && !ordering) || NamesCollation(token.children)) return true;
  }
  return false;
}

std::set<std::string> CollatedColumns(HostSchema& host) {
  std::set<std::string> names;
  for (const HostObject& table : host.Tables()) {
    if (LowerSqlName(table.sql).find("collate") == std::string::npos) continue;
    for (const Token& token : Tokenize(table.sql)) {
      for (const Tokens column : SplitAt(token.children, {","})) {
        if (NamesCollation(column)) names.insert(column.front().text);
      }
    }
  }
  return names;
}

// The left side of a comparison gives it its collation.
bool HasOnLeft(Tokens tokens, const std::set<std::string>& columns) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if ((At(tokens, i + 1).IsAny({"=", "=="}) && columns.contains(tokens[i].text)) ||
        HasOnLeft(tokens[i].children, columns)) {
      return true;
    }
  }
  return false;
}

bool MayCollateList(sqlite3* connection) {
  return MayRunSql(connection, [](Tokens tokens, HostSchema& host) {
    return NamesCollation(tokens) ||
           (HasKeyword(tokens, {"or"}) && HasOnLeft(tokens, CollatedColumns(host)));
  });
}

}  // namespace

void ForEachItem(sqlite3_value* list, const std::function<void(sqlite3_value*)>& visit) {
  sqlite3_value* item = nullptr;
  int result = sqlite3_vtab_in_first(list, &item);
  for (; result == SQLITE_OK; result = sqlite3_vtab_in_next(list, &item)) visit(item);
  if (result != SQLITE_DONE) throw HostError(result, "cannot read the list of an IN");
}

bool ListsCompareAsDeclared(sqlite3* connection, const char* plan) {
  // The text is ours, and lasts as long as the statement is prepared, and so as the answer holds.
  char& answer = *const_cast<char*>(plan);
  if (answer == kPlanPrefix.front()) answer = MayCollateList(connection) ? 'n' : 'y';
  return answer == 'y';
}

}  // namespace datanotes
