#pragma once

#include <string_view>
#include <vector>

#include "base/json.h"
#include "journal/operations/tables/definition/table_rule.h"
#include "journal/operations/tables/metastore_edit.h"

namespace datanotes {

struct ParsedColumns {
  Json columns = Json::array();
  std::vector<TableRule> rules;
};

// The checked columns that a user wrote in SQL, or in JSON as a list or as one object. Throws,
// naming the way that works, at whatever would not be enforced.
ParsedColumns ParseColumns(const Schema& schema, const QualifiedName& table, std::string_view text);

}  // namespace datanotes
