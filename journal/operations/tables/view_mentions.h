#pragma once

#include <string>
#include <vector>

#include "journal/operations/tables/mention.h"

// The part of mentions.h that lies in the metastore's views. A malformed view is followed as far as
// it makes sense.
namespace datanotes {

std::vector<Mention> ColumnMentionsInViews(const Schema& schema, const Table& table, size_t column,
                                           const std::string& new_name);

std::vector<Mention> TableMentionsInViews(const Schema& schema, const Table& table,
                                          const std::string& new_full_name);

}  // namespace datanotes
