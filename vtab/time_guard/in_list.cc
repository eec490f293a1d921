#include "vtab/time_guard/in_list.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "journal/sqlite/sql.h"
#include "journal/sqlite/tokens.h"
#include "vtab/host/guard.h"
#include "vtab/host/host_sql.h"
#include "vtab/time_guard/host_schema.h"
#include "vtab/time_guard/running_sql.h"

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

// A list that is written out, and names no collation, compares by that of its left side.
bool HasOtherList(Tokens tokens) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& list = At(tokens, i + 1);
    if (tokens[i].Is("or") || HasOtherList(tokens[i].children) ||
        (tokens[i].Is("in") &&
         (!list.IsGroup() || HasKeyword(list.children, {"select", "values", "collate"})))) {
      return true;
    }
  }
  return false;
}

// The list and its collation may be in different texts, such as a statement and a view.
bool MayCollateList(sqlite3* connection) {
  bool lists = false;
  bool collates = false;
  return MayRunSql(connection, [&](Tokens tokens, HostSchema& host) {
    lists = lists || HasOtherList(tokens);
    collates = collates || NamesCollation(tokens);
    return (lists && collates) ||
           (HasKeyword(tokens, {"or"}) && HasOnLeft(tokens, CollatedColumns(host)));
  });
}

bool HasUntoldOrder(sqlite3* connection) {
  const char* sql = sqlite3_sql(SteppedStatement(connection, false));
  const std::string text = LowerSqlName(sql != nullptr ? sql : "");
  if (text.find("nulls") == std::string::npos && text.find("collate") == std::string::npos) {
    return false;
  }
  try {
    const std::vector<Token> tokens = Tokenize(text);
    return HasKeyword(From(tokens, IndexOf(tokens, {"order"})), {"nulls", "collate"});
  } catch (const UnclearSql&) {
    return false;
  }
}

// In rising order of danger.
enum class RowValues : char { kNone = '0', kListed = '1', kCollated = '2' };

// Of those that are compared with a subquery and hold `column`, or any column if that is "".
RowValues WorstRowValue(Tokens tokens, std::string_view column) {
  RowValues worst = RowValues::kNone;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Tokens row = tokens[i].children;
    const Tokens query = At(tokens, i + 2).children;
    worst = std::max(worst, WorstRowValue(row, column));
    if (!HasWord(row, {","}) || !At(tokens, i + 1).IsAny({"in", "<", "<=", ">", ">="}) ||
        (!column.empty() && std::ranges::find(row, column, &Token::text) == row.end())) {
      continue;
    }
    if (At(query, 0).IsAny({"select", "with"}) && NamesCollation(query))
      return RowValues::kCollated;
    if (tokens[i + 1].Is("in")) worst = std::max(worst, RowValues::kListed);
  }
  return worst;
}

// Reads no view or trigger, which would slow every lookup by key.
RowValues WorstRowValue(sqlite3* connection, std::string_view column) {
  const char* sql = sqlite3_sql(SteppedStatement(connection, false));
  if (sql == nullptr || std::string_view(sql).find('(') == std::string_view::npos) {
    return RowValues::kNone;
  }
  try {
    return WorstRowValue(Tokenize(sql), LowerSqlName(column));
  } catch (const UnclearSql&) {
    return RowValues::kNone;
  }
}

// A plan's text is ours, and lasts as long as its statement is prepared, and so as the note holds.
template <typename Learn>
char NoteInPlan(const char* plan, size_t place, const Learn& learn) {
  char& note = const_cast<char*>(plan)[place];
  if (note == kPlanPrefix[place]) note = learn();
  return note;
}

}  // namespace

void ForEachItem(sqlite3_value* list, const std::function<void(sqlite3_value*)>& visit) {
  sqlite3_value* item = nullptr;
  int result = sqlite3_vtab_in_first(list, &item);
  for (; result == SQLITE_OK; result = sqlite3_vtab_in_next(list, &item)) visit(item);
  if (result != SQLITE_DONE) throw SqlError(result, "cannot read the list of an IN");
}

bool ListsCompareAsDeclared(sqlite3* connection, const char* plan) {
  return NoteInPlan(plan, 0, [&] { return MayCollateList(connection) ? 'n' : 'y'; }) == 'y';
}

bool SortsUntold(sqlite3* connection, const char* plan) {
  return NoteInPlan(plan, 2, [&] { return HasUntoldOrder(connection) ? 'y' : 'n'; }) == 'y';
}

void RequireSoundRowValue(sqlite3* connection, const char* plan, std::string_view column,
                          sqlite3_value* operand) {
  const auto any = static_cast<RowValues>(
      NoteInPlan(plan, 1, [&] { return static_cast<char>(WorstRowValue(connection, "")); }));
  if (any == RowValues::kNone) return;
  const int type = sqlite3_value_type(operand);
  const RowValues unsound =
      type == SQLITE_INTEGER || type == SQLITE_FLOAT ? RowValues::kListed : RowValues::kCollated;
  if (any >= unsound && WorstRowValue(connection, column) >= unsound) {
    Fail(Code::kInvalid,
         "SQLite would miss rows where a row value compares the text column '{0}' with a number or "
         "under a COLLATE. Write CAST({0} AS TEXT) in the row value",
         column);
  }
}

}  // namespace datanotes
