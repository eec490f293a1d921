// The functions that bring computed columns back in step after hand edits.

#include <cstddef>
#include <string>
#include <vector>

#include "base/error.h"
#include "functions/families.h"
#include "journal/operations/tables/column_values.h"
#include "journal/operations/tables/relocation.h"

namespace datanotes {
namespace {

// The one that is named, or else all that can be written.
std::vector<const Table*> TablesToRepair(const Schema& schema, const Arguments& arguments) {
  if (arguments.Has("table")) return {&schema.GetTable(arguments.Text("table"))};
  std::vector<const Table*> tables;
  for (const Table& table : schema.tables) {
    if (table.unwritable.empty()) tables.push_back(&table);
  }
  return tables;
}

// Notes whose names are made from the repaired values take their new ones.
Operation Repaired(Edits& edits, const std::string& kind) {
  for (const Table& table : edits.before().schema().tables) FollowChangedValues(edits, table);
  return {.op = "repair_" + kind, .summary = "repair " + kind + " columns"};
}

Operation RepairGenerated(Edits& edits, const Arguments& arguments) {
  for (const Table* table : TablesToRepair(edits.before().schema(), arguments)) {
    RegenerateRows(edits, *table);
  }
  return Repaired(edits, "generated");
}

Operation RepairInverse(Edits& edits, const Arguments& arguments) {
  const Schema& schema = edits.before().schema();
  if (arguments.Has("column")) {
    const Table& table = schema.GetTable(arguments.Text("table"));
    const size_t column = table.GetColumn(arguments.Text("column"));
    if (!table.columns[column].inverse) {
      Fail(Code::kInvalid, "{}.{} has no inverse; describe_table shows the columns that have one",
           table.sql_name, table.columns[column].name);
    }
    MirrorColumn(edits, table, column);
    return Repaired(edits, "inverse");
  }
  for (const Table* table : TablesToRepair(schema, arguments)) {
    for (size_t i = 0; i < table->columns.size(); ++i) CompleteInverse(edits, *table, i);
  }
  return Repaired(edits, "inverse");
}

}  // namespace

void AddRepairFunctions(Functions& functions) {
  functions.writers.push_back(
      {{.name = "repair_generated",
        .optional = {"table"},
        .summary =
            "Writes each generated value that a hand edit has left out of step, in one table "
            "or in all.",
        .example = "SELECT repair_generated('film');"},
       RepairGenerated});
  functions.writers.push_back(
      {{.name = "repair_inverse",
        .optional = {"table", "column"},
        .summary =
            "Adds the links back that `inverse` columns lack, in one table or in all. With a "
            "`column`, that side is right, and the other also loses the links that it lacks.",
        .example = "SELECT repair_inverse('film');"},
       RepairInverse});
}

}  // namespace datanotes
