#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vault/schema/row.h"
#include "vault/schema/schema.h"

// Text with {column} and {column:FORMAT} placeholders: file names, partitions and row templates.
namespace datanotes {

// The columns that `pattern` names.
std::vector<size_t> PatternColumns(const Table& table, std::string_view pattern);

// `pattern` filled as a path of usable names, without ".md". Throws kConstraint, naming the
// column, if a value is empty.
std::string FillPath(const Table& table, std::string_view pattern, const Row& row);

// `pattern` filled as prose. An unknown or empty placeholder stays as it is.
std::string FillTemplate(const Table& table, std::string_view pattern, const Row& row);

std::string RenameInPattern(std::string_view pattern, std::string_view from, std::string_view to);

}  // namespace datanotes
