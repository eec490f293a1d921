#include "vtab/table_function/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "vault/error.h"
#include "vtab/given_values.h"
#include "vtab/values.h"

namespace datanotes {
namespace {

constexpr int kArgumentsWithheld = 1;

}  // namespace

int PlanFunction(const FunctionTable& table, sqlite3_index_info& info) {
  std::string plan;
  uint64_t given = 0;
  uint64_t postponed = 0;
  int count = 0;
  info.estimatedRows = 10'000;
  for (int i = 0; i < info.nConstraint; ++i) {
    const auto& offered = info.aConstraint[i];
    const auto column = static_cast<size_t>(offered.iColumn);
    if (offered.op != SQLITE_INDEX_CONSTRAINT_EQ || offered.iColumn < 0) continue;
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
      info.estimatedRows = 3;
    }
    info.aConstraintUsage[i].argvIndex = ++count;
    plan += fmt::format("{} ", column);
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
  std::istringstream columns(plan);
  for (size_t column = 0; columns >> column; ++values) {
    if (const FunctionColumn* declared = table.Declared(column)) {
      const bool text = declared->type == "TEXT";
      const Cell hint = text ? CellOf(*values) : NumericCellOf(*values);
      if (text ? sqlite3_value_type(*values) == SQLITE_TEXT
               : std::holds_alternative<int64_t>(hint)) {
        call.lookups[declared->name] = Own(hint);
      }
    } else {
      call.arguments.resize(std::max(call.arguments.size(), column + 1));
      call.arguments[column] = ArgumentOf(*values);
    }
  }
  return call;
}

}  // namespace datanotes
