#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "journal/operations/tables/metastore_edit.h"
#include "vault/note/value.h"
#include "vault/schema/schema.h"

// Columns on their way into the metastore. The loader checks the rest when they get there.
namespace datanotes {

// The keys that a column may have beside its name.
std::vector<std::string> ColumnAttributes();

// A column with a name and a type, and no rule.
Json DefineColumn(std::string_view name, const ValueType& type);

// Why no column may have this name; empty if one may.
std::string_view ColumnNameFault(std::string_view name);
void RequireColumnName(std::string_view name);

// The table that a column of `owner` means by `name`, which may be the one being made.
std::string FullTableName(const Schema& schema, const QualifiedName& owner, const Json& name);

// `definition`, of a column of `table`, as we write it: no null keys, and tables by their full
// names. Throws at an unknown key or table.
Json CheckedColumn(const Schema& schema, const QualifiedName& table, const Json& definition);

// The index in `columns` of the one with this name, ignoring case; the list's size if none has it.
size_t PlaceOfColumn(const Json& columns, std::string_view name);

// The list of columns in the table's entry, which lacks those that it only inherits.
Json OwnColumns(const Table& table);

// Where that list has `column`, or would have it.
yaml::Path DeclarationOf(const Table& table, const Column& column);

}  // namespace datanotes
