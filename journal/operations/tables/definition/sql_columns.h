#pragma once

#include <string_view>

#include "base/json.h"

namespace datanotes {

// The column list of a CREATE TABLE statement, as the metastore's list of columns. A `ref` is as it
// was written. Throws, naming the way that works, at whatever would not be enforced.
Json ColumnsFromSql(std::string_view sql);

}  // namespace datanotes
