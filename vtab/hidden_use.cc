#include "vtab/hidden_use.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "vault/error.h"
#include "vault/sql_tokens.h"
#include "vtab/guard.h"
#include "vtab/hidden_use/host_schema.h"
#include "vtab/hidden_use/time_flow.h"
#include "vtab/host_sql.h"

namespace datanotes {
namespace {

using Verdict = TimeFlow::Verdict;

struct BusyStatement {
  std::vector<Token> tokens;
  // It holds no row, so it is being stepped. One that holds a row is waiting for its next step or,
  // in newer releases of SQLite, may be in it.
  bool stepping = false;
};

std::vector<BusyStatement> BusyStatements(sqlite3* connection) {
  std::vector<BusyStatement> busy;
  for (sqlite3_stmt* statement : RunningStatements(connection)) {
    const char* sql = sqlite3_sql(statement);
    if (sql != nullptr) busy.push_back({Tokenize(sql), sqlite3_data_count(statement) == 0});
  }
  return busy;
}

bool NamesTime(Tokens tokens, const TimeColumns& columns) {
  return std::any_of(tokens.begin(), tokens.end(), [&](const Token& token) {
    return token.text == columns.version || token.text == columns.timestamp ||
           NamesTime(token.children, columns);
  });
}

bool HasKeyword(Tokens tokens, std::initializer_list<std::string_view> words) {
  return std::any_of(tokens.begin(), tokens.end(), [&](const Token& token) {
    return token.IsAny(words) || HasKeyword(token.children, words);
  });
}

// film(5) is a condition too, and some releases of SQLite keep it from the table in a RIGHT JOIN.
bool MayHideTime(Tokens tokens, const TimeColumns& columns) {
  return NamesTime(tokens, columns) || HasKeyword(tokens, {"right"});
}

// Whether `holds` for any of `busy`, or for any view or trigger.
template <typename Predicate>
bool AnySql(const std::vector<BusyStatement>& busy, const HostSchema& host, Predicate holds) {
  const std::vector<HostObject>& programs = host.programs();
  return std::any_of(busy.begin(), busy.end(),
                     [&](const BusyStatement& each) { return holds(each.tokens); }) ||
         std::any_of(programs.begin(), programs.end(),
                     [&](const HostObject& each) { return holds(Tokenize(each.sql)); });
}

bool ReadsOtherTables(Tokens tokens) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].Is("from") || (tokens[i].Is("in") && !At(tokens, i + 1).IsGroup()) ||
        ReadsOtherTables(tokens[i].children)) {
      return true;
    }
  }
  return false;
}

// Such a statement reaches no view, and no trigger since a virtual table has none.
bool UpdatesOnlyTheTable(Tokens tokens, const TimeColumns& columns) {
  const size_t target = At(tokens, 1).Is("or") ? 3 : 1;
  const std::vector<std::string>& names = columns.table_names;
  return At(tokens, 0).Is("update") && !At(tokens, target + 1).Is(".") &&
         std::find(names.begin(), names.end(), At(tokens, target).text) != names.end() &&
         !ReadsOtherTables(tokens);
}

// The worst verdict on the statements that are `stepping`, or on those that are not.
Verdict JudgeAll(const std::vector<BusyStatement>& busy, bool stepping, const TimeColumns& columns,
                 HostSchema& host) {
  Verdict worst = Verdict::kNoPresentScan;
  for (const BusyStatement& statement : busy) {
    if (statement.stepping != stepping) continue;
    worst = std::max(worst, TimeFlow(columns, host).Judge(statement.tokens));
  }
  return worst;
}

bool IsHarmless(sqlite3* connection, const TimeColumns& columns) {
  const std::vector<BusyStatement> busy = BusyStatements(connection);
  const auto is_plain_update = [&](const BusyStatement& each) {
    return !NamesTime(each.tokens, columns) && UpdatesOnlyTheTable(each.tokens, columns);
  };
  const auto is_stepping = [](const BusyStatement& each) { return each.stepping; };
  if (std::count_if(busy.begin(), busy.end(), is_stepping) == 1 &&
      is_plain_update(*std::find_if(busy.begin(), busy.end(), is_stepping))) {
    return true;
  }
  HostSchema host(connection);
  if (!AnySql(busy, host, [&](Tokens tokens) { return MayHideTime(tokens, columns); })) return true;
  // The scan that asks is in one of them. If we find it in none, we have misread one.
  Verdict verdict = JudgeAll(busy, true, columns, host);
  if (verdict == Verdict::kNoPresentScan) verdict = JudgeAll(busy, false, columns, host);
  return verdict == Verdict::kHarmless;
}

}  // namespace

bool MayRunOuterJoin(sqlite3* connection) {
  try {
    return AnySql(BusyStatements(connection), HostSchema(connection), [](Tokens tokens) {
      return HasKeyword(tokens, {"left", "right", "full"});
    });
  } catch (const UnclearSql&) {
    return true;
  } catch (const HostError&) {  // Such as a lock on an attached database.
    return true;
  }
}

void RequireHarmlessUse(sqlite3* connection, const TimeColumns& columns) {
  TimeColumns lower{.version = LowerSqlName(columns.version),
                    .timestamp = LowerSqlName(columns.timestamp)};
  for (const std::string& name : columns.table_names) {
    lower.table_names.push_back(LowerSqlName(name));
  }
  std::string_view has = "has";
  try {
    if (IsHarmless(connection, lower)) return;
  } catch (const UnclearSql&) {
    has = "may have";
  }
  const std::string& name = columns.table_names.front();
  Fail(Code::kInvalid,
       "cannot tell which version of '{0}' to read: the statement, or a view or trigger that it "
       "uses, {4} a condition on {2} or {3} that SQLite keeps from the table. Compare the bare "
       "column and join it to the rest with AND, as in WHERE {2} = 5, WHERE {2} IN (2, 5) or WHERE "
       "{3} = '2026-01-31 18:00', or write {1}(5); in an outer join, (SELECT * FROM {1}(5))",
       name, name.find('.') == std::string::npos ? name : QuoteName(name), columns.version,
       columns.timestamp, has);
}

}  // namespace datanotes
