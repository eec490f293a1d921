#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "vault/filter/key.h"

// The operators of the filter language.
namespace datanotes {

// One operator with its operand, as a test of `value`, which was read from `row`.
using Condition =
    std::function<bool(const Cell& value, const Row& row, const Neighbours& neighbours)>;

// All operators but `within` need only the value.
using ValueTest = std::function<bool(const Cell& value)>;

bool IsFilterOperator(std::string_view name);

// Throws if the operator is unknown, or it or its operand does not suit the column. The result
// borrows `column`.
Condition CompileCondition(const Column& column, std::string_view name, const Json& operand);
// The same for any operator but `within`.
ValueTest CompileValueTest(const Column& column, std::string_view name, const Json& operand);

// What the operand of an `exists` on `key` asks. Throws unless it is a flag.
bool MustExist(std::string_view key, const Json& operand);

// The value of an `and` or `or`. Throws unless it is a list with something in it.
const Json& FiltersUnder(std::string_view name, const Json& filters);

// Stops at the first part that answers `decisive`: false for `and`, true for `or`.
template <typename... Arguments>
std::function<bool(Arguments...)> Combine(std::vector<std::function<bool(Arguments...)>> parts,
                                          bool decisive) {
  if (parts.size() == 1) return std::move(parts.front());
  return [parts = std::move(parts), decisive](Arguments... arguments) {
    for (const auto& part : parts) {
      if (part(arguments...) == decisive) return decisive;
    }
    return !decisive;
  };
}

}  // namespace datanotes
