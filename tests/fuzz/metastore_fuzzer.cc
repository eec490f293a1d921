// The input is a metastore.
#include <memory>
#include <string>
#include <vector>

#include "base/path.h"
#include "tests/fuzz/fuzzing.h"
#include "vault/schema/generated.h"
#include "vault/schema/pattern.h"
#include "vault/schema/row.h"
#include "vault/schema/schema.h"

namespace datanotes {
namespace {

void CheckTable(const Schema& schema, const Table& table) {
  Promise(schema.FindTable(table.full_name) == &table && schema.FindTable(table.sql_name) == &table,
          "a table is found by its names", table.full_name);
  for (const std::string& path : {table.folder, table.archive}) {
    Promise(UnlessRefused([&] { return SafePath(path); }) == path, "a folder is in the vault",
            path);
  }
  const std::vector<Value> cells(table.columns.size());
  const LooseRow row("a.md", cells);
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    Promise(table.FindColumn(column.name) == i, "a column is found by its name", column.name);
    Promise(!column.inverse || *column.inverse < column.ref->columns.size(), "an inverse exists");
    if (!column.generated.empty()) UnlessRefused([&] { return Generate(table, i, row); });
  }
  UnlessRefused([&] { return FillPath(table, table.filename, row); });
}

}  // namespace

void Fuzz(std::string_view input) {
  std::shared_ptr<const Schema> schema;
  try {
    schema = ParseSchema("metastore.yaml", std::string(input));
  } catch (const Error& error) {
    Promise(std::string_view(error.what()).starts_with("metastore.yaml:"),
            "a refusal names the file and line", error.what());
    return;
  }
  for (const Table& table : schema->tables) CheckTable(*schema, table);
}

}  // namespace datanotes
