#pragma once

#include <vector>

#include "vtab/table_function/layout.h"

namespace datanotes {

// Answers xBestIndex. The plan is the list of the columns whose values xFilter gets.
int PlanFunction(const FunctionTable& table, sqlite3_index_info& info);

struct FunctionCall {
  std::vector<Value> arguments;
  Lookups lookups;
};

// What the values that xFilter gets mean under a plan. Throws if it lacks given arguments.
FunctionCall ReadFunctionCall(const FunctionTable& table, int number, const char* plan,
                              sqlite3_value** values);

}  // namespace datanotes
