#pragma once

#include <string>

#include "journal/operations/tables/metastore_edit.h"
#include "vault/schema/schema.h"

// The metastore's half of a rename. Each gives the text of `schema` with the new name in place, and
// in every rule, pattern and view that had the old one.
namespace datanotes {

// The column is the table's own. Refuses if a base that other tables share would have to follow.
std::string WithColumnRenamed(const Schema& schema, const Table& table, size_t column,
                              const std::string& name);

std::string WithTableRenamed(const Schema& schema, const Table& table, const QualifiedName& name);

}  // namespace datanotes
