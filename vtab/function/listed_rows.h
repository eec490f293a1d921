#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "vtab/function/function.h"

namespace datanotes {

// The rows whose `column` is one of `values`, which are distinct. `look_up` gives at least those
// that have one value.
std::unique_ptr<Rows> RowsWithListed(size_t column, std::vector<Value> values,
                                     std::function<std::unique_ptr<Rows>(const Value&)> look_up);

}  // namespace datanotes
