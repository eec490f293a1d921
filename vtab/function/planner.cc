#include "vtab/function/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "journal/sqlite/collation.h"
#include "journal/sqlite/tokens.h"
#include "journal/sqlite/values.h"
#include "vtab/function/item_planner.h"
#include "vtab/host/given_values.h"
#include "vtab/scan/like.h"
#include "vtab/scan/terms.h"
#include "vtab/time_guard/in_list.h"
#include "vtab/time_guard/time_guard.h"

namespace datanotes {
namespace {

// What a plan knows of the arguments; its `idxNum`.
enum class Given : uint8_t {
  kAll,
  kWithheld,
  kAsOfUnsure,  // The column is used, as in any UPDATE, and we are shown no condition on it.
  kAsOfCompared,
};

Given WhatIsGiven(const FunctionTable& table, const sqlite3_index_info& info, uint64_t given) {
  const uint64_t missing = info.colUsed & ((1U << table.argument_count) - 1) & ~given;
  if (const auto as_of = table.as_of_column; as_of && missing == 1U << *as_of) {
    const bool compared =
        std::any_of(info.aConstraint, info.aConstraint + info.nConstraint, [&](const auto& term) {
          return std::cmp_equal(term.iColumn, *as_of) && term.op != SQLITE_INDEX_CONSTRAINT_LIMIT &&
                 term.op != SQLITE_INDEX_CONSTRAINT_OFFSET;
        });
    return compared ? Given::kAsOfCompared : Given::kAsOfUnsure;
  }
  return missing != 0 ? Given::kWithheld : Given::kAll;
}

// SQLite also plans each branch of an OR without the arguments, and must not choose that. Newer
// releases plan with them, but run without those that are subqueries, so one scan of the past must
// cost less than any two.
double GuardedCost(double cost, double full_cost, Given given, bool past) {
  constexpr double kUnsureFactor = 1e10;
  constexpr double kLastResort = 1e40;
  if (given == Given::kAll) return past ? cost + 2 * full_cost : cost;
  return given == Given::kAsOfUnsure ? cost * kUnsureFactor : kLastResort;
}

// What an operand of xFilter is to its column. A column that is only read has no operand.
enum class Use : uint8_t {
  kValue,
  kList,
  kLeast,
  kMost,
  kRead,
  kJoined,
  kFrom,  // The next operand is one of the two below.
  kUpTo,
  kUpToInAnyCase,
  kPattern,
};

struct Operand {
  int constraint = 0;
  Use use = Use::kValue;
};

std::optional<Use> BoundOf(int op) {
  if (op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE) return Use::kLeast;
  if (op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE) return Use::kMost;
  return std::nullopt;
}

// Nullopt unless the constraint makes a hint.
std::optional<Use> UseAsHint(const FunctionTable& table, sqlite3_index_info& info, int constraint) {
  const auto& offered = info.aConstraint[constraint];
  const auto column = static_cast<size_t>(offered.iColumn);
  const FunctionColumn* declared = table.Declared(column);
  if (offered.usable == 0 || declared == nullptr) return std::nullopt;
  if (!table.named[column].empty() &&
      (!declared->lookup_if_named || sqlite3_vtab_in(&info, constraint, -1) != 0)) {
    return std::nullopt;
  }
  const std::string own =
      declared->instant ? CollationOf({.type = {.type = Type::kDatetime}}).name : "BINARY";
  if (sqlite3_stricmp(sqlite3_vtab_collation(&info, constraint), own.c_str()) != 0)
    return std::nullopt;
  if (offered.op != SQLITE_INDEX_CONSTRAINT_EQ)
    return declared->range ? BoundOf(offered.op) : std::nullopt;
  if (!declared->lookup) return std::nullopt;
  return sqlite3_vtab_in(&info, constraint, 1) != 0 ? Use::kList : Use::kValue;
}

// The constraint that a `keyed` function, for want of a hint, may serve from a TextIndex.
std::optional<int> JoinedConstraint(const FunctionTable& table, sqlite3_index_info& info) {
  for (int i = 0; table.function.keyed && i < info.nConstraint; ++i) {
    const FunctionColumn* declared =
        table.Declared(static_cast<size_t>(info.aConstraint[i].iColumn));
    sqlite3_value* literal = nullptr;
    if (info.aConstraint[i].usable != 0 && declared != nullptr && declared->type == "TEXT" &&
        !declared->instant && sqlite3_vtab_rhs_value(&info, i, &literal) != SQLITE_OK &&
        IsTextEquality(table.session->connection(), info, i)) {
      return i;
    }
  }
  return std::nullopt;
}

// Both bounds of an `ascending` column under one collation, or neither. SQLite derives such a pair
// from a LIKE or GLOB that starts with plain text, and only where that function is its own.
std::vector<Operand> BoundsOfKey(const FunctionTable& table, sqlite3_index_info& info) {
  const auto find = [&](Use bound, const char* collation) -> std::optional<int> {
    for (int i = 0; i < info.nConstraint; ++i) {
      const auto& offered = info.aConstraint[i];
      const FunctionColumn* declared = table.Declared(static_cast<size_t>(offered.iColumn));
      if (offered.usable != 0 && BoundOf(offered.op) == bound && declared != nullptr &&
          declared->ascending &&
          sqlite3_stricmp(sqlite3_vtab_collation(&info, i), collation) == 0) {
        return i;
      }
    }
    return std::nullopt;
  };
  for (const Use use : {Use::kUpTo, Use::kUpToInAnyCase}) {
    const char* collation = use == Use::kUpTo ? "BINARY" : "NOCASE";
    const auto least = find(Use::kLeast, collation);
    const auto most = find(Use::kMost, collation);
    if (least && most &&
        (use == Use::kUpTo ? table.utf8 : HasOwnNocase(table.session->connection()))) {
      return {{*least, Use::kFrom}, {*most, use}};
    }
  }
  return {};
}

// A LIKE on a `like` column, unless another condition might spare most rows the reading of it.
std::vector<Operand> SolePattern(const FunctionTable& table, const sqlite3_index_info& info) {
  std::vector<Operand> pattern;
  for (int i = 0; i < info.nConstraint; ++i) {
    const auto& offered = info.aConstraint[i];
    if (offered.op == SQLITE_INDEX_CONSTRAINT_LIMIT || offered.op == SQLITE_INDEX_CONSTRAINT_OFFSET)
      continue;
    const FunctionColumn* declared = table.Declared(static_cast<size_t>(offered.iColumn));
    if (declared == nullptr || !declared->like) return {};
    if (offered.usable != 0 && offered.op == SQLITE_INDEX_CONSTRAINT_LIKE)
      pattern = {{i, Use::kPattern}};
  }
  if (pattern.empty()) return {};
  for (size_t i = 0; i < table.function.columns.size(); ++i) {
    const FunctionColumn& column = table.function.columns[i];
    if (!column.lookup && !column.like && (info.colUsed >> (table.argument_count + i) & 1U) != 0)
      return {};
  }
  return HasOwnLike(table.session->connection()) ? pattern : std::vector<Operand>();
}

// What every text between two bounds starts with.
std::string StartBetween(sqlite3_value* least, sqlite3_value* most, bool in_any_case) {
  if (sqlite3_value_type(least) != SQLITE_TEXT || sqlite3_value_type(most) != SQLITE_TEXT)
    return {};
  const auto text_of = [&](sqlite3_value* bound) {
    const auto text = std::get<std::string_view>(CellOf(bound));
    return in_any_case ? LowerSqlName(text) : std::string(text);
  };
  std::string start = text_of(least);
  const std::string other = text_of(most);
  start.erase(std::ranges::mismatch(start, other).in1, start.end());
  return start;
}

// What every text that is like the pattern has, or "".
std::string PartOfMatches(sqlite3* connection, sqlite3_value* pattern) {
  if (sqlite3_value_type(pattern) != SQLITE_TEXT) return {};
  const std::string part = LongestLiteral(std::get<std::string_view>(CellOf(pattern)));
  // SQLite takes bad bytes, and the last characters before U+10000, for one another.
  const bool plain =
      FindInvalidUtf8(part) == std::string::npos && part.find("\xEF\xBF") == std::string::npos;
  return plain && !MayRunOuterJoin(connection) ? part : "";
}

double EstimateRows(const FunctionTable& table) {
  constexpr size_t kUnknown = 10'000;
  constexpr size_t kLeast = 10;
  Session& session = *table.session;
  const auto estimate = table.function.estimate;
  return static_cast<double>(estimate != nullptr && session.has_vault()
                                 ? std::max(estimate(session.database().Peek()), kLeast)
                                 : kUnknown);
}

// The value as a hint for `column`; nullopt if a lookup might miss rows that SQLite finds equal.
std::optional<Value> HintOf(const FunctionColumn& column, sqlite3_value* value) {
  if (column.type == "TEXT") {
    if (sqlite3_value_type(value) == SQLITE_TEXT) return Own(CellOf(value));
  } else if (const Cell number = NumericCellOf(value); std::holds_alternative<int64_t>(number)) {
    return Own(number);
  }
  return std::nullopt;
}

void ReadList(const FunctionTable& table, size_t column, const char* plan, sqlite3_value* list,
              FunctionCall& call) {
  const FunctionColumn& declared = *table.Declared(column);
  if (declared.type == "TEXT" && !ListsCompareAsDeclared(table.session->connection(), plan)) return;
  std::set<Value> hints;
  bool usable = true;
  ForEachItem(list, [&](sqlite3_value* item) {
    if (std::optional<Value> hint = HintOf(declared, item)) {
      hints.insert(*std::move(hint));
    } else if (sqlite3_value_type(item) != SQLITE_NULL) {
      usable = false;
    }
  });
  if (!usable) return;
  call.listed_column = column - table.argument_count;
  call.listed.assign(hints.begin(), hints.end());
}

bool ComesSorted(const FunctionTable& table, const sqlite3_index_info& info) {
  if (info.nOrderBy != 1) return false;
  const FunctionColumn* declared = table.Declared(static_cast<size_t>(info.aOrderBy[0].iColumn));
  return declared != nullptr &&
         (info.aOrderBy[0].desc != 0 ? declared->descending : declared->ascending && table.utf8);
}

}  // namespace

int PlanFunction(const FunctionTable& table, sqlite3_index_info& info) {
  std::string plan(kPlanPrefix);
  uint64_t given = 0;
  uint64_t postponed = 0;
  int count = 0;
  // A row in coded columns costs what one of a table does.
  const double row_cost = table.function.items ? 1 : 4;
  constexpr double kRowsOfLookup = 3;
  double all_rows = EstimateRows(table);
  double rows = all_rows;
  info.orderByConsumed = ComesSorted(table, info) ? 1 : 0;
  const auto take = [&](int constraint, Use use) {
    info.aConstraintUsage[constraint].argvIndex = ++count;
    plan += fmt::format("{} {} ", info.aConstraint[constraint].iColumn, static_cast<int>(use));
  };
  for (int i = 0; i < info.nConstraint; ++i) {
    const auto& offered = info.aConstraint[i];
    const auto column = static_cast<size_t>(offered.iColumn);
    if (offered.iColumn < 0) continue;
    std::optional<Use> use = Use::kValue;
    if (column < table.argument_count) {
      if (offered.op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
      if (offered.usable == 0) postponed |= 1U << column;
      if (offered.usable == 0 || (given & 1U << column) != 0) continue;
      given |= 1U << column;
      info.aConstraintUsage[i].omit = 1;
    } else {
      if (use = UseAsHint(table, info, i); !use) continue;
      if (*use == Use::kList) info.orderByConsumed = 0;  // Each value is a call of its own.
      rows = *use >= Use::kLeast ? std::max(rows / 4, kRowsOfLookup) : kRowsOfLookup;
    }
    take(i, *use);
  }
  // The value comes from a later table: have SQLite try another join order.
  if ((postponed & ~given) != 0) return SQLITE_CONSTRAINT;
  if (const auto joined = count == 0 ? JoinedConstraint(table, info) : std::nullopt) {
    rows = std::max(rows / 20, kRowsOfLookup + 1);
    take(*joined, Use::kJoined);
  } else if (table.function.keyed && count == std::popcount(given)) {
    std::vector<Operand> operands = BoundsOfKey(table, info);
    // More than half, so that an OR is one scan, in order.
    if (!operands.empty()) rows = rows * 3 / 4;
    if (operands.empty()) operands = SolePattern(table, info);
    for (const auto [constraint, use] : operands) take(constraint, use);
  }
  for (size_t i = 0; i < table.function.columns.size(); ++i) {
    const size_t column = table.argument_count + i;
    if (table.function.columns[i].tell_use && (info.colUsed >> column & 1U) != 0) {
      plan += fmt::format("{} {} ", column, static_cast<int>(Use::kRead));
    }
  }
  double seek_cost = 0;
  if (table.function.items) {
    const ItemEstimate estimate = PlanItems(table, info, count, plan);
    rows = estimate.rows;
    all_rows = estimate.all_rows;
    seek_cost = std::log2(all_rows);
  }
  const Given known = WhatIsGiven(table, info, given);
  const bool past = table.as_of_column && (given & 1U << *table.as_of_column) != 0;
  info.idxNum = static_cast<int>(known);
  info.estimatedRows = static_cast<sqlite3_int64>(rows);
  info.estimatedCost =
      GuardedCost(rows * row_cost + seek_cost, all_rows * row_cost + seek_cost, known, past);
  info.idxStr = sqlite3_mprintf("%s", plan.c_str());
  info.needToFreeIdxStr = 1;
  return info.idxStr != nullptr ? SQLITE_OK : SQLITE_NOMEM;
}

void RequireArguments(const FunctionTable& table, int number) {
  const auto given = static_cast<Given>(number);
  const std::string& name = table.function.declaration.name;
  if (given == Given::kAll) return;
  if (given == Given::kWithheld) {
    Fail(Code::kInvalid,
         "SQLite withholds a function's arguments on the right of a RIGHT or FULL JOIN; use a LEFT "
         "JOIN, or call it in a WITH … AS MATERIALIZED");
  }
  if (given == Given::kAsOfUnsure && IsUseHarmless(table.session->connection(), name, kAsOf))
    return;
  Fail(Code::kInvalid,
       "cannot tell which revision to read: SQLite keeps as_of from it in a RIGHT or FULL JOIN, an "
       "OR, or any condition but = and IN. Write {0}(5) or {0}('2026-01-31 18:00'), and for such a "
       "join put that in a WITH … AS MATERIALIZED",
       name);
}

FunctionCall ReadFunctionCall(const FunctionTable& table, const char* plan,
                              sqlite3_value** values) {
  FunctionCall call;
  sqlite3_value* from = nullptr;
  std::string_view rest = plan + kPlanPrefix.size();
  while (!rest.empty() && rest.front() != kItemPlanMark) {
    const auto column = static_cast<size_t>(TakeNumber(rest));
    const auto use = static_cast<Use>(TakeNumber(rest));
    if (use == Use::kRead) {
      call.lookups[UseOf(table.Declared(column)->name)] = int64_t{1};
      continue;
    }
    sqlite3_value* value = *values++;
    if (use == Use::kList) {
      ReadList(table, column, plan, value, call);
    } else if (use == Use::kPattern) {
      call.lookups[PartOf(table.Declared(column)->name)] =
          PartOfMatches(table.session->connection(), value);
    } else if (const FunctionColumn* declared = table.Declared(column)) {
      if (declared->type == "TEXT") {
        RequireSoundRowValue(table.session->connection(), plan, declared->name, value);
      }
      const std::string& name = declared->name;
      auto hint = !table.named[column].empty() && sqlite3_value_type(value) == SQLITE_INTEGER
                      ? Own(CellOf(value))
                      : HintOf(*declared, value);
      if (use == Use::kFrom) {
        from = value;
      } else if (use == Use::kUpTo || use == Use::kUpToInAnyCase) {
        call.lookups[StartOf(name)] = StartBetween(from, value, use == Use::kUpToInAnyCase);
      } else if (hint && use == Use::kJoined) {
        call.joined_column = column - table.argument_count;
        call.text = std::get<std::string>(*std::move(hint));
      } else if (hint) {
        call.lookups[use == Use::kValue   ? name
                     : use == Use::kLeast ? LeastOf(name)
                                          : MostOf(name)] = *std::move(hint);
      }
    } else {
      call.arguments.resize(std::max(call.arguments.size(), column + 1));
      call.arguments[column] = ArgumentOf(value);
    }
  }
  return call;
}

}  // namespace datanotes
