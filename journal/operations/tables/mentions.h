#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "journal/operations/tables/mention.h"

// The places in the metastore that name a column or a table. A rename rewrites them, and they stand
// in the way of a drop.
namespace datanotes {

// Those of a column, but for its declaration.
std::vector<Mention> ColumnMentions(const Schema& schema, const Table& table, size_t column,
                                    const std::string& new_name);

std::vector<Mention> TableMentions(const Schema& schema, const Table& table,
                                   const std::string& new_full_name);

// Refuses to drop `what` if anything mentions it.
void RequireUnmentioned(std::string_view what, const std::vector<Mention>& mentions);

}  // namespace datanotes
