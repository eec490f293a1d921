#include "journal/operations/placement.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/path.h"
#include "journal/operations/move.h"
#include "journal/rules/check.h"
#include "vault/note/file_name.h"
#include "vault/schema/pattern.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

std::string FillPattern(const Table& table, std::string_view pattern, const Row& row) {
  for (const size_t i : PatternColumns(table, pattern)) {
    if (table.columns[i].required && IsNull(row.cell(i))) {
      throw Error(Code::kConstraint, MissingValue(table.columns[i]).message);
    }
  }
  return FillPath(table, pattern, row);
}

// The pattern filled from `row`, if the update changed that. Gaining an id renames nothing.
std::optional<std::string> Refilled(const Table& table, std::string_view pattern, const Row& was,
                                    const Row& row) {
  const std::vector<size_t> columns = PatternColumns(table, pattern);
  if (std::ranges::none_of(columns, [&](size_t i) {
        return table.columns[i].identity == Identity::kNone && was.cell(i) != row.cell(i);
      })) {
    return std::nullopt;
  }
  std::string filled = FillPattern(table, pattern, row);
  const bool was_whole =
      std::ranges::none_of(columns, [&](size_t i) { return IsNull(was.cell(i)); });
  if (was_whole && FillPath(table, pattern, was) == filled) return std::nullopt;
  return filled;
}

// Whether `path` is <stem>-2.md or one of its kin.
bool IsNumbered(std::string_view path, const std::string& stem) {
  const std::string_view own = WithoutMd(path);
  return own.size() > stem.size() + 1 && own.starts_with(stem + '-') &&
         own.find_first_not_of("0123456789", stem.size() + 1) == std::string_view::npos;
}

std::string PathOfFile(const Cell& given) {
  const std::string text = ToText(given);
  std::string path = SafePath(text);
  if (path.empty() || text.ends_with('/')) {
    Fail(Code::kConstraint, "the path '{}' names no file; give one such as 'folder/name.md'", text);
  }
  return path;
}

}  // namespace

std::string GivenNotePath(const Cell& given, std::string_view known) {
  std::string path = PathOfFile(given);
  if (!IsNotePath(path)) path += ".md";
  RequirePortable(path, known);
  return path;
}

std::string GivenFilePath(const Cell& given, std::string_view known) {
  std::string path = PathOfFile(given);
  RequirePortable(path, known);
  return path;
}

std::string NameFromValue(const Cell& value) { return UsableName(ToText(value)); }

std::string PartitionFolder(const Table& table, const Row& row) {
  if (table.partition.empty()) return table.folder;
  return JoinPath(table.folder, FillPattern(table, table.partition, row));
}

std::string PatternStem(const Table& table, const Row& row) {
  const std::string folder = PartitionFolder(table, row);
  if (!table.filename.empty()) return JoinPath(folder, FillPattern(table, table.filename, row));
  if (!table.id_column || IsNull(row.cell(*table.id_column))) {
    Fail(Code::kConstraint,
         "{} has no filename pattern; give the row a path, or set a pattern with alter_table",
         table.sql_name);
  }
  return JoinPath(folder, NameFromValue(row.cell(*table.id_column)));
}

std::string PathAfterUpdate(const Snapshot& snapshot, const Table& table, const Row& was,
                            const NoteRef& row, const std::string& name) {
  const std::string_view path = row.path();
  const auto filename = Refilled(table, table.filename, was, row);
  std::string folder(FolderOf(path));
  // A file name may make folders too, as {day:YYYY/MM/DD} does.
  const bool nested = filename && !FolderOf(*filename).empty();
  if (IsUnder(path, table.folder) && (nested || Refilled(table, table.partition, was, row))) {
    const std::string stem = table.filename.find('/') == std::string::npos
                                 ? ""
                                 : FillPattern(table, table.filename, row);
    folder = JoinPath(PartitionFolder(table, row), FolderOf(stem));
  }
  std::string_view file = filename ? FileNameOf(*filename) : NoteNameOf(path);
  if (!name.empty()) file = name;

  const std::string stem = JoinPath(folder, file);
  if (stem == WithoutMd(path) || (IsNumbered(path, stem) && snapshot.AtPath(stem + ".md"))) {
    return std::string(path);
  }
  return FreeNotePath(snapshot, stem, row.id());
}

bool NeedsClaim(const Schema& schema, const Table& table, std::string_view path) {
  return std::ranges::count(PossibleTables(schema, path, ""), &table) == 0;
}

void RequireRowPath(const Schema& schema, const Table& table, std::string_view path) {
  if (IsConflictCopy(path)) {
    Fail(Code::kConstraint,
         "'{}' would be taken for a sync tool's conflict copy; give another path", path);
  }
  if (TableOf(schema, path, table.full_name) != &table) {
    Fail(Code::kConstraint,
         "a note at '{}' would be no row of {}, whose archive or excluded folder that is; give "
         "another path",
         path, table.sql_name);
  }
}

}  // namespace datanotes
