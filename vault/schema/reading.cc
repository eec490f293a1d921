#include "vault/schema/reading.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "vault/obsidian/settings.h"

namespace datanotes {
namespace {

using Folders = std::unordered_map<std::string, const Table*>;

// The deepest of `folders` that holds `folder`, which is folded.
Folders::const_iterator FindEnclosing(const Folders& folders, std::string folder) {
  while (true) {
    const auto found = folders.find(folder);
    if (found != folders.end() || folder.empty()) return found;
    folder.resize(FolderOf(folder).size());
  }
}

// Its table. Null if there is none, or several share it.
const Table* Enclosing(const Folders& folders, std::string folder) {
  const auto found = FindEnclosing(folders, std::move(folder));
  return found != folders.end() ? found->second : nullptr;
}

bool Excludes(const Table& table, std::string_view path) {
  return (table.ignore && table.ignore->Has(path)) ||
         std::ranges::any_of(table.exclude,
                             [&](const std::string& folder) { return IsUnder(path, folder); });
}

// A note's path, with its folder folded once: outside ASCII that is most of the work of placing it.
struct NotePlace {
  explicit NotePlace(std::string_view note) : path(note), folded(Fold(FolderOf(note))) {}

  bool IsIn(std::string_view folder) const {
    const std::string wanted = Fold(folder);
    return folded == wanted || IsUnder(folded, wanted);
  }

  std::string_view path;
  std::string folded;
};

const Table* TableAt(const Schema& schema, const NotePlace& place, std::string_view claim) {
  const Table* table =
      claim.empty() ? Enclosing(schema.table_by_folder, place.folded) : schema.FindTable(claim);
  if (table == nullptr) return nullptr;
  if (const Table* archiver = Enclosing(schema.table_by_archive, place.folded)) {
    // What one table archived does not become a row of a table that surrounds it.
    const bool foreign = claim.empty() && !IsUnder(Fold(table->folder), Fold(archiver->archive));
    if (foreign || place.IsIn(table->archive)) return nullptr;
  }
  return Excludes(*table, place.path) ? nullptr : table;
}

bool MayBeDroppedArchive(const Schema& schema, std::string_view folder, std::string folded) {
  for (; !folder.empty(); folder = FolderOf(folder), folded.resize(FolderOf(folded).size())) {
    const std::string_view name = FileNameOf(folder);
    if (name == "_archive" || name == schema.config.archive_folder) return true;
    const auto listed = schema.table_by_archive.find(folded);
    if (listed != schema.table_by_archive.end() && listed->second == nullptr) return true;
  }
  return false;
}

// The problem of a note without a `table:` key, if it lies in a folder that tables share.
std::optional<Problem> CheckUnclaimed(const Schema& schema, std::string_view path) {
  const auto found = FindEnclosing(schema.table_by_folder, Fold(FolderOf(path)));
  if (found == schema.table_by_folder.end() || found->second != nullptr ||
      ArchiveOf(schema, path) != nullptr) {
    return std::nullopt;
  }
  return Problem{.code = "unknown_table",
                 .name = "table",
                 .message =
                     "several tables share its folder, so the note is no row; add a "
                     "'table:' key that names one, or give each table its own folder"};
}

// For each column, the property that holds its value, or null. `key_of` gives a column's key, and
// `find` a key's column.
template <typename KeyOf, typename Find>
std::vector<const Property*> MatchProperties(const Note& note, size_t columns, KeyOf key_of,
                                             Find find) {
  std::vector<const Property*> matched(columns);
  size_t next = 0;  // Notes mostly keep the table's order, which spares a lookup.
  for (const Property& property : note.properties) {
    if (property.key.empty()) continue;
    const std::optional<size_t> column =
        next < columns && property.key == key_of(next) ? next : find(property.key);
    if (!column) continue;
    if (matched[*column] == nullptr || property.key == key_of(*column)) {
      matched[*column] = &property;
    }
    next = *column + 1;
  }
  return matched;
}

std::vector<const Property*> MatchByName(const Table& table, const Note& note) {
  return MatchProperties(
      note, table.columns.size(),
      [&](size_t column) -> const std::string& { return table.columns[column].name; },
      [&](std::string_view key) { return table.FindColumn(key); });
}

std::vector<const Property*> MatchByKey(std::span<const std::string> keys, const Note& note) {
  std::unordered_map<std::string, size_t> columns;
  for (size_t i = 0; i < keys.size(); ++i) columns.emplace(Fold(keys[i]), i);
  return MatchProperties(
      note, keys.size(), [&](size_t column) -> const std::string& { return keys[column]; },
      [&](std::string_view key) {
        const auto found = columns.find(Fold(key));
        return found == columns.end() ? std::nullopt : std::optional(found->second);
      });
}

bool IsLikeTableName(std::string_view text) {
  std::string name = Fold(text);
  std::ranges::replace(name, '.', '_');
  return IsSchemaName(name);
}

// The original engine's packs may outlive the option that made them.
void CheckUnpacked(const Table& table, const Note& note, Problems& problems) {
  for (const Property& property : note.properties) {
    if (property.key != "pack" || property.value.scalar != table.full_name) continue;
    problems.push_back({.code = "unreadable",
                        .message = "the note holds packed rows, which are not read; unpack them "
                                   "with the original engine's unpack_rows",
                        .line = property.line});
  }
}

// The entry reads as NULL, so assigning NULL leaves it alone.
void AddHowToRemove(Problem& problem) { problem.message += ". To remove it, set the column to ''"; }

}  // namespace

std::string ClaimOf(const Note& note) {
  const Property* property = note.Find("table");
  if (property == nullptr) return {};
  const yaml::Node& value = property->value;
  if (value.kind == yaml::Node::Kind::kScalar) {
    const std::string_view name = Trim(value.scalar);
    const bool is_text = !value.IsNull() && yaml::ToJson(value).is_string();
    return is_text && IsLikeTableName(name) ? std::string(name) : std::string();
  }
  // A list or a map names no table, and CheckClaim shows it.
  return value.children.empty() ? std::string() : Dump(yaml::ToJson(value));
}

bool HasOwnTableKey(std::string_view front) {
  const Note note = ParseNote(front);
  const Property* property = note.Find("table");
  return property != nullptr && !property->value.IsNull() && ClaimOf(note).empty();
}

const Table* TableOf(const Schema& schema, std::string_view path, std::string_view claim) {
  return schema.tables.empty() ? nullptr : TableAt(schema, NotePlace(path), claim);
}

std::vector<const Table*> PossibleTables(const Schema& schema, std::string_view path,
                                         std::string_view claim) {
  std::vector<const Table*> tables;
  if (schema.tables.empty()) return tables;
  const NotePlace place(path);
  if (const Table* table = TableAt(schema, place, claim)) tables.push_back(table);
  if (schema.selecting.empty() || !claim.empty() ||
      Enclosing(schema.table_by_archive, place.folded) != nullptr ||
      MayBeDroppedArchive(schema, FolderOf(path), place.folded)) {
    return tables;
  }
  for (const Table* table : schema.selecting) {
    if (place.IsIn(table->folder) && !Excludes(*table, path)) tables.push_back(table);
  }
  // So a later table takes no row from an earlier one, nor any from a folder that we made.
  std::ranges::sort(
      tables, {}, [](const Table* table) { return std::pair(table->folder_chosen, table->index); });
  return tables;
}

const Table* ArchiveOf(const Schema& schema, std::string_view path) {
  return Enclosing(schema.table_by_archive, Fold(FolderOf(path)));
}

bool MayBeDroppedArchive(const Schema& schema, std::string_view folder) {
  return MayBeDroppedArchive(schema, folder, Fold(folder));
}

std::optional<Problem> CheckClaim(const Schema& schema, std::string_view path,
                                  std::string_view claim) {
  if (claim.empty()) return CheckUnclaimed(schema, path);
  if (schema.FindTable(claim) != nullptr) return std::nullopt;
  // Only a full name suggests that a vault without tables has lost them.
  if (schema.tables.empty() && std::ranges::count(claim, '.') != 2) return std::nullopt;
  if (ArchiveOf(schema, path) != nullptr || MayBeDroppedArchive(schema, FolderOf(path))) {
    return std::nullopt;
  }
  const bool ambiguous = schema.table_by_name.contains(Fold(claim));
  return Problem{
      .code = "unknown_table",
      .name = "table",
      .message = fmt::format(
          "'table: {}' names {}, so the note is no row; write the full name of one in list_tables",
          CutUtf8(claim, 100), ambiguous ? "several tables" : "an unknown table")};
}

Problems SyntaxProblems(const Note& note) {
  Problems problems;
  if (note.unreadable) problems.push_back(*note.unreadable);
  if (note.flaw) problems.push_back(*note.flaw);
  problems.insert(problems.end(), note.slips.begin(), note.slips.end());
  for (const Property& property : note.properties) {
    if (property.fault.empty()) continue;
    problems.push_back({.code = "unreadable",
                        .name = property.key,
                        .message = property.fault,
                        .line = property.line});
  }
  return problems;
}

std::vector<Value> ReadCells(const Table& table, std::string_view path, const Note& note,
                             Problems& problems, std::span<const std::string> keys) {
  const std::vector<const Property*> properties =
      keys.empty() ? MatchByName(table, note) : MatchByKey(keys, note);
  CheckUnpacked(table, note, problems);
  std::vector<Value> cells(table.columns.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    const Column& column = table.columns[i];
    const Property* property = properties[i];
    if (column.identity == Identity::kFilename) {
      cells[i] = std::string(NoteNameOf(path));
    } else if (property != nullptr && property->fault.empty()) {
      Conversion conversion = ValueFromYaml(column.type, property->value);
      cells[i] = std::move(conversion.value);
      if (conversion.fault.empty()) continue;
      problems.push_back({.code = column.type.element() == Type::kEnum ? "enum" : "type",
                          .name = column.name,
                          .message = std::move(conversion.fault),
                          .line = property->line});
      AddHowToRemove(problems.back());
    } else if (property != nullptr) {
      const auto broken = std::ranges::find(problems, property->key, &Problem::name);
      if (broken != problems.end()) AddHowToRemove(*broken);
    }
  }
  return cells;
}

bool ReadsAlike(const Table& a, const Table& b) {
  return std::equal(a.columns.begin(), a.columns.end(), b.columns.begin(), b.columns.end(),
                    [](const Column& x, const Column& y) {
                      return x.name == y.name && x.type == y.type &&
                             (x.identity == Identity::kFilename) ==
                                 (y.identity == Identity::kFilename);
                    });
}

}  // namespace datanotes
