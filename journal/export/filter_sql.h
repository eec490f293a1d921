#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "vault/schema/schema.h"

namespace datanotes {

// The SQL of a CHECK that is a filter. Nullopt if it is malformed, or if a plain table cannot say
// the same: it follows a link, or compares instants, positions, links, lists or JSON.
std::optional<std::string> FilterAsSql(const Schema& schema, const Table& table,
                                       const Json& filter);

}  // namespace datanotes
