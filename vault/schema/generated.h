#pragma once

#include <string>
#include <string_view>

#include "vault/schema/row.h"
#include "vault/schema/schema.h"

namespace datanotes {

// Why the column's expression cannot be computed; empty if it can. A loaded schema keeps only
// expressions that can.
std::string GeneratedFault(const Table& table, size_t column);

// The canonical value that a generated column must have in `row`.
Value Generate(const Table& table, size_t column, const Row& row);

std::string RenameInGenerated(std::string_view expression, std::string_view from,
                              std::string_view to);

}  // namespace datanotes
