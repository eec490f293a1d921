#include "vault/schema/pattern.h"

#include <algorithm>

#include "base/error.h"
#include "base/path.h"
#include "vault/note/file_name.h"
#include "vault/schema/placeholders.h"

namespace datanotes {
namespace {

// `path` with `mend` applied to each name between its slashes.
std::string MendNames(std::string_view path, std::string (*mend)(std::string_view)) {
  std::string mended;
  for (size_t slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/')) {
    if (slash > 0) mended += mend(path.substr(0, slash)) + '/';
    path.remove_prefix(slash + 1);
  }
  return mended + mend(path);
}

std::string PathPart(const Table& table, const Placeholder& placeholder, const Row& row) {
  const size_t index = table.GetColumn(placeholder.subject);
  const Column& column = table.columns[index];
  const Cell value = row.cell(index);
  if (IsNull(value)) {
    Fail(
        Code::kConstraint,
        "column '{}' is empty, but the file name of a row of '{}' is made from it; give it a value",
        column.name, table.sql_name);
  }
  const std::string text = Display(column.type, value, placeholder.format);
  // A slash makes a folder only if it comes from the format.
  const bool has_folders = placeholder.format.find('/') != std::string_view::npos &&
                           text != Display(column.type, value, "");
  return has_folders ? MendNames(text, SanitizeForName) : SanitizeForName(text);
}

}  // namespace

std::vector<size_t> PatternColumns(const Table& table, std::string_view pattern) {
  std::vector<size_t> columns;
  for (const Placeholder& placeholder : FindPlaceholders(pattern)) {
    const std::optional<size_t> column = table.FindColumn(placeholder.subject);
    if (column && std::find(columns.begin(), columns.end(), *column) == columns.end()) {
      columns.push_back(*column);
    }
  }
  return columns;
}

std::string FillPath(const Table& table, std::string_view pattern, const Row& row) {
  pattern = WithoutMd(pattern.substr(0, pattern.find_last_not_of('/') + 1));
  if (pattern.empty()) return {};
  const auto fill = [&](const Placeholder& each) { return PathPart(table, each, row); };
  return MendNames(FillPlaceholders(pattern, fill), UsableName);
}

std::string FillTemplate(const Table& table, std::string_view pattern, const Row& row) {
  return FillPlaceholders(pattern, [&](const Placeholder& placeholder) {
    const std::optional<size_t> column = table.FindColumn(placeholder.subject);
    if (!column || IsNull(row.cell(*column))) return std::string(placeholder.whole);
    return Display(table.columns[*column].type, row.cell(*column), placeholder.format);
  });
}

std::string RenameInPattern(std::string_view pattern, std::string_view from, std::string_view to) {
  std::vector<std::string_view> names;
  for (const Placeholder& each : FindPlaceholders(pattern)) names.push_back(each.subject);
  return ReplaceName(pattern, names, from, to);
}

}  // namespace datanotes
