#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/json.h"
#include "base/problem.h"
#include "vault/note/value.h"
#include "vault/schema/view_query.h"
#include "vault/yaml/editor.h"

namespace datanotes {

class ExcludedFiles;
struct Table;

// The user's column wins a name, and ours gains leading underscores until it is not `taken`.
template <typename Taken>
std::string UntakenName(std::string name, const Taken& taken) {
  while (taken(name)) name.insert(0, 1, '_');
  return name;
}

enum class Identity : uint8_t { kNone, kUuid, kFilename, kCreated };

struct Column {
  std::string name;
  ValueType type;
  bool required = false;
  bool unique = false;
  bool exact = false;  // Unique values differ if their bytes do, not only once they are folded.
  bool dense = false;
  bool ordered = false;
  bool hierarchy = false;
  bool acyclic = false;
  bool must_exist = true;  // Of a link: its note.
  Identity identity = Identity::kNone;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> step;
  Json default_value;     // Null if there is none. May be "{now}" or "{today}".
  std::string generated;  // The expression; empty if there is none.
  const Table* ref = nullptr;
  const Table* vocabulary = nullptr;
  std::optional<size_t> vocabulary_column;  // Of `vocabulary`, if it is not the row's name.
  // The column of `ref` that links back, whichever side declared the pair.
  std::optional<size_t> inverse;
  Json ref_where;  // A filter, or null.
  Json ref_by;     // As in the metastore, or null.
  std::vector<std::string> aliases;
  std::string description;
  std::string base;  // The base that it is inherited from; empty for the table's own.
  Json definition;   // As in the metastore, with any override applied.
};

struct Constraint {
  std::string name;
  Json check;  // A filter or, if `is_sql`, the text of an expression.
  std::string hint;
  bool is_sql = false;
};

// The name of a table's primary key.
inline constexpr const char* kPrimaryKey = "primary";

// Columns whose values, if none is NULL, no two rows share. A lone one is also `unique`.
struct TableKey {
  std::string name;
  std::vector<size_t> columns;

  bool is_composite() const { return columns.size() > 1; }
  bool operator==(const TableKey&) const = default;
};

struct Table {
  size_t index = 0;       // In Schema::tables.
  std::string full_name;  // catalog.schema.name
  std::string name;
  std::string sql_name;  // `name` if that means this table, else `full_name`.
  std::string description;
  std::vector<Column> columns;      // In effective order: id, inherited, own.
  std::optional<size_t> id_column;  // The row's UUID.
  std::vector<std::string> bases;   // All that it inherits from, at any remove.
  std::vector<Constraint> constraints;
  std::vector<TableKey> keys;
  std::optional<size_t> number_column;  // Its INTEGER PRIMARY KEY.
  Json fields = Json::object();
  std::optional<std::string> row_template;

  std::string folder;                // Where new rows go, and where a note needs no `table:` key.
  bool folder_chosen = false;        // By the user. It may be "", the whole vault.
  std::string archive;               // A path.
  std::vector<std::string> exclude;  // Paths.
  std::string filename;              // A pattern; empty if there is none.
  std::string partition;             // Likewise.
  bool history = false;              // In effect: the table's own setting, else the database's.

  // Its notes are the user's own, as adopt_rows finds them: they get no key of ours, and outlive
  // it.
  bool adopted = false;
  std::shared_ptr<const ExcludedFiles> ignore;  // Like `exclude`, in Obsidian's form. May be null.
  // With either, its rows are only those notes of `folder` that match. See vault/filter/selector.h.
  std::string tag;
  Json where;
  int selector_line = 0;
  bool selects() const { return !tag.empty() || !where.is_null(); }

  // Why the table refuses writes (it declares what we do not enforce, or refers to what does not
  // exist) or reads too (its rows are packed), as "<path>:<line>: <reason>". Empty if it does not.
  std::string unwritable;
  std::string unreadable;

  yaml::Path location;  // Of its entry in the metastore.
  Json entry;           // That entry.
  // Differs whenever the name, the entry or an inherited column does.
  uint64_t definition_digest = 0;

  std::unordered_map<std::string, size_t> column_by_name;  // Folded.

  // Ignores case and Unicode form.
  std::optional<size_t> FindColumn(std::string_view column) const;
  // Throws, listing the columns that exist.
  size_t GetColumn(std::string_view column) const;
  // Null if it has none.
  const TableKey* PrimaryKey() const;
  std::vector<std::string> NamesOf(const TableKey& key) const;
  // What a column of ours, such as `path`, is called beside the table's.
  std::string OurName(const std::string& ours) const {
    return UntakenName(ours, [&](std::string_view each) { return FindColumn(each).has_value(); });
  }

  // A row has a cell for each column and, if none of those is its id, one more for that.
  size_t cell_count() const { return columns.size() + (id_column ? 0 : 1); }
  size_t id_cell() const { return id_column.value_or(columns.size()); }
  const Column& ColumnOfCell(size_t cell) const;
};

// A stored query. It is not checked here, so that a bad one harms nothing else.
struct StoredView {
  std::string full_name;
  std::string name;
  std::string sql_name;
  std::string description;
  ViewQuery query;
  yaml::Path location;
};

struct Config {
  std::string default_catalog = "main";
  std::string default_schema = "public";
  std::string default_partition;
  std::string default_filename = "YYYY-MM-DD[T]HHmm";
  std::string archive_folder = "_archive";
  std::string timezone;
  bool history = false;
  bool plain_history = true;  // Of notes that are no rows: on, unless `history` is given as false.
  bool autolink = true;
  bool tool_calls = false;
};

// A metastore, read and checked. Immutable; its tables point at each other.
struct Schema {
  Schema() = default;
  Schema(const Schema&) = delete;
  Schema& operator=(const Schema&) = delete;

  std::string path;  // Of the metastore; empty if the vault has none.
  std::string text;
  std::string id;
  Config config;
  std::vector<Table> tables;
  std::vector<StoredView> views;
  // The names of each base's columns, inherited ones first.
  std::map<std::string, std::vector<std::string>, std::less<>> bases;
  Problems problems;          // Of the metastore itself.
  bool numbers_rows = false;  // Some table has a `number_column`.

  // The keys are folded. A name that several share, with none preferred, maps to null.
  std::unordered_map<std::string, const Table*> table_by_name;
  std::unordered_map<std::string, const StoredView*> view_by_name;
  std::unordered_map<std::string, const Table*> table_by_folder;
  std::unordered_map<std::string, const Table*> table_by_archive;
  std::vector<const Table*> selecting;  // These are not in `table_by_folder`.

  // The table that a name of one, two or three parts means to SQL and to functions: a bare name
  // means the default schema's, else the only one. Null if it is unknown or ambiguous.
  const Table* FindTable(std::string_view table) const;
  // Throws, saying which tables the name might mean.
  const Table& GetTable(std::string_view table) const;
  // As FindTable, for a name written in the entry of `owner`, a full name: its own schema and
  // catalog come first.
  const Table* FindTableFrom(std::string_view owner, std::string_view table) const;
  // Likewise.
  const StoredView* FindViewFrom(std::string_view owner, std::string_view view) const;
};

// Whether a catalog, schema, table, view, base or constraint may have this name.
bool IsSchemaName(std::string_view name);

// Throws "<path>:<line>: <reason>" if the metastore is broken. Both empty give the empty database.
std::shared_ptr<const Schema> ParseSchema(std::string path, std::string text);

}  // namespace datanotes
