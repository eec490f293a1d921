#pragma once

#include <functional>
#include <string_view>

#include "vault/filter/key.h"

// The operators of the filter language.
namespace datanotes {

// One operator with its operand, as a test of `value`, which was read from `row`.
using Condition =
    std::function<bool(const Cell& value, const Row& row, const Neighbours& neighbours)>;

bool IsFilterOperator(std::string_view name);

// Throws if the operator is unknown, or it or its operand does not suit the column. The result
// borrows `column`.
Condition CompileCondition(const Column& column, std::string_view name, const Json& operand);

}  // namespace datanotes
