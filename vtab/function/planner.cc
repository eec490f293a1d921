#include "vtab/function/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <string>
#include <utility>

#include "base/error.h"
#include "journal/sqlite/values.h"
#include "vtab/host/given_values.h"
#include "vtab/time_guard/in_list.h"

namespace datanotes {
namespace {

constexpr int kArgumentsWithheld = 1;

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

}  // namespace

int PlanFunction(const FunctionTable& table, sqlite3_index_info& info) {
  std::string plan(kPlanPrefix);
  uint64_t given = 0;
  uint64_t postponed = 0;
  int count = 0;
  info.estimatedRows = 10'000;
  for (int i = 0; i < info.nConstraint; ++i) {
    const auto& offered = info.aConstraint[i];
    const auto column = static_cast<size_t>(offered.iColumn);
    if (offered.op != SQLITE_INDEX_CONSTRAINT_EQ || offered.iColumn < 0) continue;
    bool list = false;
    if (column < table.argument_count) {
      if (offered.usable == 0) postponed |= 1U << column;
      if (offered.usable == 0 || (given & 1U << column) != 0) continue;
      given |= 1U << column;
      info.aConstraintUsage[i].omit = 1;
    } else {
      const FunctionColumn* declared = table.Declared(column);
      if (offered.usable == 0 || declared == nullptr || !declared->lookup ||
          !table.named[column].empty() ||
          sqlite3_stricmp(sqlite3_vtab_collation(&info, i), "BINARY") != 0) {
        continue;
      }
      list = sqlite3_vtab_in(&info, i, 1) != 0;
      info.estimatedRows = 3;
    }
    info.aConstraintUsage[i].argvIndex = ++count;
    plan += fmt::format("{} {:d} ", column, list);
  }
  // The value comes from a later table: have SQLite try another join order.
  if ((postponed & ~given) != 0) return SQLITE_CONSTRAINT;
  // SQLite also plans each branch of an OR without the arguments, and must not choose that.
  const bool incomplete = (info.colUsed & ((1U << table.argument_count) - 1) & ~given) != 0;
  info.idxNum = incomplete ? kArgumentsWithheld : 0;
  info.estimatedCost = incomplete ? 1e40 : static_cast<double>(info.estimatedRows) * 4;
  info.idxStr = sqlite3_mprintf("%s", plan.c_str());
  info.needToFreeIdxStr = 1;
  return info.idxStr != nullptr ? SQLITE_OK : SQLITE_NOMEM;
}

FunctionCall ReadFunctionCall(const FunctionTable& table, int number, const char* plan,
                              sqlite3_value** values) {
  if (number == kArgumentsWithheld) {
    Fail(Code::kInvalid,
         "SQLite withholds a function's arguments on the right of a RIGHT or FULL JOIN; use a LEFT "
         "JOIN, or call it in a WITH … AS MATERIALIZED");
  }
  FunctionCall call;
  std::istringstream columns(plan + kPlanPrefix.size());
  bool list = false;
  for (size_t column = 0; columns >> column >> list; ++values) {
    if (list) {
      ReadList(table, column, plan, *values, call);
    } else if (const FunctionColumn* declared = table.Declared(column)) {
      if (declared->type == "TEXT") {
        RequireSoundRowValue(table.session->connection(), plan, declared->name, *values);
      }
      if (auto hint = HintOf(*declared, *values)) call.lookups[declared->name] = *std::move(hint);
    } else {
      call.arguments.resize(std::max(call.arguments.size(), column + 1));
      call.arguments[column] = ArgumentOf(*values);
    }
  }
  return call;
}

}  // namespace datanotes
