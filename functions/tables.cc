// The functions that make and change tables.

#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "functions/families.h"
#include "journal/operations/tables/definition/column_definition.h"
#include "journal/operations/tables/table_operations.h"

namespace datanotes {
namespace {

const Table& TableToChange(const Edits& edits, const Arguments& arguments) {
  return edits.before().schema().GetTable(arguments.Text("table"));
}

// The options but for `dry_run`, which is the adapter's.
Json OwnOptions(const Arguments& arguments) {
  Json options = arguments.options();
  options.erase("dry_run");
  return options;
}

Json CheckOf(const Arguments& arguments) {
  if (!Trim(arguments.Text("check")).starts_with('{')) {
    Fail(
        Code::kInvalid,
        R"(a CHECK is a JSON filter, not SQL: for minutes > 0, write '{{"minutes": {{"gt": 0}}}}')");
  }
  return arguments.ParsedJson("check");
}

std::vector<WritingFunction> WholeTableFunctions() {
  return {
      {{.name = "create_table",
        .required = {"name", "columns"},
        .options = {"filename", "folder", "partition", "exclude", "description", "history"},
        .summary = "Makes a table. `columns` is an SQL column list, or JSON as in the metastore.",
        .example = "SELECT create_table('actor', 'name TEXT NOT NULL UNIQUE, born DATE');"},
       [](Edits& edits, const Arguments& arguments) {
         return CreateTable(edits, arguments.Text("name"), arguments.Text("columns"),
                            OwnOptions(arguments));
       }},
      {{.name = "adopt_rows",
        .required = {"folder", "table"},
        .options = {"tag", "where", "exclude", "ignore"},
        .summary = "Makes a table of the notes in a folder ('' is the whole vault), or of those "
                   "there that match, with the columns that infer_table proposes and each note's "
                   "`name`. It changes no note.",
        .example = "SELECT adopt_rows('Books', 'book');"},
       [](Edits& edits, const Arguments& arguments) {
         return AdoptRows(edits, arguments.Text("folder"), arguments.Text("table"),
                          OwnOptions(arguments));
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
        .summary = "Removes a table, and archives its rows unless it is adopted. restore_table "
                   "brings it back.",
        .example = "SELECT drop_table('film');"},
       [](Edits& edits, const Arguments& arguments) {
         return DropTable(edits, TableToChange(edits, arguments));
       }},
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
        .summary = "Adds a column, given in SQL or JSON. Its default or generated value is written "
                   "to the rows that exist.",
        .example = "SELECT add_column('film', 'seen BOOLEAN DEFAULT false');"},
       [](Edits& edits, const Arguments& arguments) {
         return AddColumn(edits, TableToChange(edits, arguments), arguments.Text("column"));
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
        .summary = "Removes a column, and its key from every row. Refused while a rule reads it.",
        .example = "SELECT drop_column('film', 'rating');"},
       [](Edits& edits, const Arguments& arguments) {
         return DropColumn(edits, TableToChange(edits, arguments), arguments.Text("name"));
       }},
  };
}

std::vector<WritingFunction> ConstraintFunctions() {
  return {
      {{.name = "add_constraint",
        .required = {"table", "name", "check"},
        .summary = "Adds a CHECK, written as a filter. Refused while rows break it.",
        .example = R"(SELECT add_constraint('film', 'short', '{"minutes": {"lte": 180}}');)"},
       [](Edits& edits, const Arguments& arguments) {
         return AddConstraint(edits, TableToChange(edits, arguments), arguments.Text("name"),
                              CheckOf(arguments));
       }},
      {{.name = "drop_constraint",
        .required = {"table", "name"},
        .summary = "Removes a CHECK.",
        .example = R"(SELECT add_constraint('film', 'short', '{"minutes": {"lte": 180}}');)"
                   "\nSELECT drop_constraint('film', 'short');"},
       [](Edits& edits, const Arguments& arguments) {
         return DropConstraint(edits, TableToChange(edits, arguments), arguments.Text("name"));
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
