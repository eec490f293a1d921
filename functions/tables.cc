// The functions that make and change tables.

#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "functions/families.h"
#include "functions/if_exists.h"
#include "journal/operations/tables/definition/column_definition.h"
#include "journal/operations/tables/definition/table_rule.h"
#include "journal/operations/tables/table_operations.h"

namespace datanotes {
namespace {

const Table& TableToChange(const Edits& edits, const Arguments& arguments) {
  return edits.before().schema().GetTable(arguments.Text("table"));
}

// The options but for those that say how the call itself goes.
Json OwnOptions(const Arguments& arguments) {
  Json options = arguments.options();
  for (const char* other : {"dry_run", "if_not_exists", "replace"}) options.erase(other);
  return options;
}

Operation CallCreateTable(Edits& edits, const Arguments& arguments) {
  const std::string name = arguments.Text("name");
  Operation operation = MakeTable(
      edits, arguments, "create_table", QualifyName(edits.now().schema(), name),
      [&] { return CreateTable(edits, name, arguments.Text("columns"), OwnOptions(arguments)); });
  // History calls it as Delta Lake does.
  if (arguments.Flag("replace")) {
    operation.answer["op"] = std::exchange(operation.op, "create_or_replace_table");
  }
  return operation;
}

Operation CallDropTable(Edits& edits, const Arguments& arguments) {
  const Schema& schema = edits.before().schema();
  const std::string name = Fold(Trim(arguments.Text("table")));
  // A name that is ambiguous, or a view's, is still a mistake.
  if (arguments.Flag("if_exists") && !schema.table_by_name.contains(name) &&
      !schema.view_by_name.contains(name)) {
    return Skipped("drop_table");
  }
  return DropTable(edits, TableToChange(edits, arguments));
}

std::vector<WritingFunction> WholeTableFunctions() {
  return {
      {{.name = "create_table",
        .required = {"name", "columns"},
        .options = {"filename", "folder", "partition", "exclude", "description", "history",
                    "if_not_exists", "replace"},
        .summary = "Makes a table. `columns` is an SQL column list, or JSON as in the metastore.",
        .example = "SELECT create_table('actor', 'name TEXT NOT NULL UNIQUE, born DATE');"},
       CallCreateTable},
      {{.name = "adopt_rows",
        .required = {"folder", "table"},
        .options = {"tag", "where", "exclude", "ignore", "if_not_exists", "replace"},
        .summary = "Makes a table of the notes in a folder ('' is the whole vault), or of those "
                   "there that match, with the columns that infer_table proposes and each note's "
                   "`name`. It changes no note.",
        .example = "SELECT adopt_rows('Books', 'book');"},
       [](Edits& edits, const Arguments& arguments) {
         const std::string name = arguments.Text("table");
         return MakeTable(
             edits, arguments, "adopt_rows", QualifyName(edits.now().schema(), name), [&] {
               return AdoptRows(edits, arguments.Text("folder"), name, OwnOptions(arguments));
             });
       }},
      {{.name = "alter_table",
        .required = {"table"},
        .options = {"name", "filename", "folder", "partition", "tag", "where", "exclude", "ignore",
                    "description", "history"},
        .summary = "Renames a table or changes its options. Its notes move to match, and links "
                   "follow them.",
        .example = R"(SELECT alter_table('film', '{"name": "movie", "history": true}');)"},
       [](Edits& edits, const Arguments& arguments) {
         return AlterTable(edits, TableToChange(edits, arguments), OwnOptions(arguments));
       }},
      {{.name = "drop_table",
        .required = {"table"},
        .options = {"if_exists"},
        .summary = "Removes a table, and archives its rows unless it is adopted. restore_table "
                   "brings it back.",
        .example = "SELECT drop_table('film');"},
       CallDropTable},
      {{.name = "configure_database",
        .options = {"history", "timezone", "default_catalog", "default_schema", "default_partition",
                    "default_filename", "archive_folder", "autolink", "tool_calls"},
        .summary = "Changes the settings that are given, and answers all of them.",
        .example = R"(SELECT configure_database('{"timezone": "Europe/Rome"}');)"},
       [](Edits& edits, const Arguments& arguments) {
         return ConfigureDatabase(edits, OwnOptions(arguments));
       },
       /*bare_answer=*/true},
  };
}

std::vector<WritingFunction> ColumnFunctions() {
  return {
      {{.name = "add_column",
        .required = {"table", "column"},
        .options = {"if_not_exists", "replace"},
        .summary = "Adds a column, given in SQL or JSON. Its default or generated value is written "
                   "to the rows that exist.",
        .example = "SELECT add_column('film', 'seen BOOLEAN DEFAULT false');"},
       [](Edits& edits, const Arguments& arguments) {
         return AddColumn(edits, TableToChange(edits, arguments), arguments.Text("column"),
                          IfExistsOf(arguments));
       }},
      {{.name = "alter_column",
        .required = {"table", "name"},
        .options = ColumnAttributes(),
        .summary = "Sets keys of a column's definition; null removes one. Values are converted to "
                   "a new type. Refused while rows would break.",
        .example = R"(SELECT alter_column('film', 'rating', '{"min": 1, "max": 5}');)"},
       [](Edits& edits, const Arguments& arguments) {
         return AlterColumn(edits, TableToChange(edits, arguments), arguments.Text("name"),
                            OwnOptions(arguments));
       }},
      {{.name = "rename_column",
        .required = {"table", "old", "new"},
        .summary = "Renames a column in every row, rule, pattern and view.",
        .example = "SELECT rename_column('film', 'rating', 'stars');"},
       [](Edits& edits, const Arguments& arguments) {
         return RenameColumn(edits, TableToChange(edits, arguments), arguments.Text("old"),
                             arguments.Text("new"));
       }},
      {{.name = "drop_column",
        .required = {"table", "name"},
        .options = {"if_exists"},
        .summary = "Removes a column, and its key from every row. Refused while a rule reads it.",
        .example = "SELECT drop_column('film', 'rating');"},
       [](Edits& edits, const Arguments& arguments) {
         const Table& table = TableToChange(edits, arguments);
         const std::string name = arguments.Text("name");
         return arguments.Flag("if_exists") && !table.FindColumn(name)
                    ? Skipped("drop_column")
                    : DropColumn(edits, table, name);
       }},
  };
}

std::vector<WritingFunction> ConstraintFunctions() {
  return {
      {{.name = "add_constraint",
        .required = {"table", "name", "check"},
        .options = {"validate", "if_not_exists", "replace"},
        .summary = "Adds a CHECK, written in SQL or as a filter, or a key such as UNIQUE (a, b). "
                   "Refused while rows break it, unless `validate` is false.",
        .example = "SELECT add_constraint('film', 'short', 'length(title) < 80');"},
       [](Edits& edits, const Arguments& arguments) {
         return AddConstraint(edits, TableToChange(edits, arguments), arguments.Text("name"),
                              arguments.Text("check"), IfExistsOf(arguments),
                              arguments.Flag("validate", true));
       }},
      {{.name = "drop_constraint",
        .required = {"table", "name"},
        .options = {"if_exists"},
        .summary = "Removes a CHECK or a key.",
        .example = R"(SELECT add_constraint('film', 'short', '{"minutes": {"lte": 180}}');)"
                   "\nSELECT drop_constraint('film', 'short');"},
       [](Edits& edits, const Arguments& arguments) {
         const Table& table = TableToChange(edits, arguments);
         const std::string name = arguments.Text("name");
         return arguments.Flag("if_exists") && MapOfRule(table.entry, name) == nullptr
                    ? Skipped("drop_constraint")
                    : DropConstraint(edits, table, name);
       }},
  };
}

}  // namespace

void AddTableFunctions(Functions& functions) {
  for (const auto& group : {WholeTableFunctions(), ColumnFunctions(), ConstraintFunctions()}) {
    functions.writers.insert(functions.writers.end(), group.begin(), group.end());
  }
}

}  // namespace datanotes
