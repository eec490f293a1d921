
#include <algorithm>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "journal/operations/tables/definition/column_definition.h"
#include "journal/operations/tables/definition/infer_columns.h"
#include "journal/operations/tables/definition/sql_columns.h"
#include "journal/operations/tables/metastore_edit.h"
#include "journal/operations/tables/table_operations.h"
#include "journal/operations/tables/table_options.h"
#include "journal/rules/findings.h"

namespace datanotes {
namespace {

// `first` if no column has that name; else `second`, with a number if need be.
std::string FreeColumnName(const Json& columns, std::string first, const std::string& second) {
  std::string name = std::move(first);
  for (int attempt = 1; PlaceOfColumn(columns, name) < columns.size(); ++attempt) {
    name = attempt == 1 ? second : fmt::format("{}_{}", second, attempt);
  }
  return name;
}

void PutUuidFirst(Json& columns) {
  const auto own = std::find_if(columns.begin(), columns.end(), [](const Json& column) {
    return column.value("identity", Json()) == "uuid";
  });
  if (own != columns.end()) {
    std::rotate(columns.begin(), own, own + 1);
    return;
  }
  const Json uuid = {
      {"name", FreeColumnName(columns, "id", "uuid")},
      {"type", "string"},
      {"required", true},
      {"unique", true},
      {"identity", "uuid"},
      {"dense", true},
      {"description", "The row's UUIDv7. It is set when the row is made, and never changes"}};
  columns.insert(columns.begin(), uuid);
}

// `options` wins over `filename`.
Json NewEntry(const Edits& edits, Json columns, const std::string& filename, const Json& options) {
  Json entry = WithTableOptions(edits.files(), {{"description", nullptr}}, options);
  if (entry.value("description", Json()).is_null()) entry.erase("description");
  Json stored = {{"filename", filename}, {"archive", edits.now().schema().config.archive_folder}};
  stored.update(entry.value("options", Json::object()));
  entry["options"] = std::move(stored);
  entry["columns"] = std::move(columns);
  return entry;
}

}  // namespace

Operation CreateTable(Edits& edits, std::string_view name, std::string_view columns,
                      const Json& options) {
  const QualifiedName table = NewTableName(edits.now().schema(), name);
  auto [definitions, rules] = ParseColumns(edits.now().schema(), table, columns);
  if (definitions.empty()) Fail(Code::kInvalid, "a table needs a column, such as 'title TEXT'");
  PutUuidFirst(definitions);
  const std::string filename = DefaultFilename(definitions);
  Json entry = NewEntry(edits, std::move(definitions), filename, options);
  for (const TableRule& rule : rules) AddRule(entry, rule);
  AddTable(edits, table, entry);
  return {.op = "create_table", .summary = "create table " + table.Full()};
}

Operation AdoptRows(Edits& edits, std::string_view folder, std::string_view name,
                    const Json& options) {
  const QualifiedName table = NewTableName(edits.now().schema(), name);
  const Json scope = AdoptionScope(edits.files(), folder, options);
  Json columns = Json::array();
  for (InferredColumn& column : InferColumns(edits.now(), edits.files(), scope)) {
    const bool is_file_name =
        column.repeats_name && SameName(column.definition["name"].get<std::string>(), "name");
    if (!is_file_name) columns.push_back(std::move(column.definition));
  }
  const std::string file_name = FreeColumnName(columns, "name", "note_name");
  const Json identity = {{"name", file_name},
                         {"type", "string"},
                         {"identity", "filename"},
                         {"description", "The name of the note's file"}};
  columns.insert(columns.begin(), identity);

  Json entry = NewEntry(edits, std::move(columns), "{" + file_name + "}", Json::object());
  entry["options"].update(scope);
  const Table& made = AddTable(edits, table, entry);
  Operation operation{
      .op = "adopt_rows",
      .summary = fmt::format("adopt {} as {}", made.folder.empty() ? "notes" : made.folder,
                             made.full_name),
      .answer = {{"rows", edits.now().RowCount(edits.now().catalog().IdOf(made))}}};
  if (const size_t kept = RowsKeptFrom(edits.now(), made).size(); kept > 0) {
    operation.answer["in_other_tables"] = kept;
  }
  return operation;
}

}  // namespace datanotes
