#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "vault/schema/schema.h"
#include "vault/yaml/editor.h"

// The places in the metastore that name a column or a table. A rename rewrites them, and they stand
// in the way of a drop.
namespace datanotes {

// A place in the metastore that names a column or a table.
struct Mention {
  std::string what;  // As in "the CHECK short of main.public.film".
  yaml::Path path;
  Json written;                    // The value at `path`,
  Json renamed;                    // and that value under the new name.
  const Table* table = nullptr;    // Whose entry or base holds it; null for a view or unused base.
  const Column* column = nullptr;  // Whose definition holds it, if any.
};

// Those of a column, but for its declaration.
std::vector<Mention> ColumnMentions(const Schema& schema, const Table& table, size_t column,
                                    const std::string& new_name);

std::vector<Mention> TableMentions(const Schema& schema, const Table& table,
                                   const std::string& new_full_name);

// The part of those that lies in views. A malformed view is followed as far as it makes sense.
std::vector<Mention> ColumnMentionsInViews(const Schema& schema, const Table& table, size_t column,
                                           const std::string& new_name);

std::vector<Mention> TableMentionsInViews(const Schema& schema, const Table& table,
                                          const std::string& new_full_name);

// Refuses to drop `what` if anything mentions it.
void RequireUnmentioned(std::string_view what, const std::vector<Mention>& mentions);

}  // namespace datanotes
