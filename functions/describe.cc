// What tables there are, and what a folder would be as one.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/json.h"
#include "functions/families.h"
#include "journal/history/history.h"
#include "journal/operations/tables/definition/infer_columns.h"
#include "journal/rules/problem_counts.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

// Counts problems only if they are asked for.
class TableListing final : public Rows {
 public:
  explicit TableListing(Session& session)
      : session_(session), snapshot_(session.database().Read()) {}

  bool Next() override { return ++shown_ <= snapshot_.schema().tables.size(); }

  Value Get(size_t column) override {
    const Table& table = snapshot_.schema().tables[shown_ - 1];
    const TableId id = snapshot_.catalog().IdOf(table);
    switch (column) {
      case kTableName:
        return table.full_name;
      case kSqlName:
        return session_.registry().SqlName(table.full_name);
      case kRowCount:
        return table.unreadable.empty() ? Value(static_cast<int64_t>(snapshot_.RowCount(id)))
                                        : Value();
      case kVersion:
        return table.history && session_.database().engine().has_store() ? VersionOf(id) : Value();
      case kHistory:
        return int64_t{table.history ? 1 : 0};
      case kProblems:
        if (!problem_counts_) problem_counts_ = CountProblems(snapshot_);
        return problem_counts_->Of(id);
      default:
        return TextUnlessEmpty(table.description);
    }
  }

 private:
  enum : uint8_t { kTableName, kSqlName, kRowCount, kVersion, kHistory, kProblems };

  Value VersionOf(TableId table) const {
    const auto last = History(snapshot_).LastVersion(table);
    return last ? Value(last->number) : Value();
  }

  Session& session_;
  Snapshot snapshot_;
  std::optional<ProblemCounts> problem_counts_;
  size_t shown_ = 0;
};

// The options as they are in effect, then whatever else the entry declares.
Json OptionsOf(const Table& table) {
  Json options = {{"folder", table.folder},       {"filename", table.filename},
                  {"partition", table.partition}, {"archive", table.archive},
                  {"exclude", table.exclude},     {"history", table.history}};
  for (const Json& map : {table.entry.value("options", Json::object()), table.entry}) {
    for (const auto& [key, value] : map.items()) options.emplace(key, Json(value));
  }
  for (const char* shown :
       {"options", "columns", "constraints", "constraint_hints", "checks", "keys"}) {
    options.erase(shown);
  }
  return options;
}

std::unique_ptr<Rows> DescribeTable(Session& session, const Arguments& arguments,
                                    const Lookups& /*lookups*/) {
  const Snapshot snapshot = session.database().Read();
  const Table& table = snapshot.schema().GetTable(arguments.Text("table"));
  std::vector<std::vector<Value>> rows;
  for (const Column& column : table.columns) {
    Json definition = column.definition;
    if (!column.base.empty()) definition["base"] = column.base;
    rows.push_back({"column", column.name, std::string(TypeName(column.type.type)),
                    Dump(definition), TextUnlessEmpty(column.description)});
  }
  for (const Constraint& constraint : table.constraints) {
    const Json& check = constraint.check;
    rows.push_back({"constraint", constraint.name, "check",
                    check.is_string() ? check.get<std::string>() : Dump(check),
                    TextUnlessEmpty(constraint.hint)});
  }
  for (const TableKey& key : table.keys) {
    rows.push_back({"constraint", key.name, key.name == kPrimaryKey ? "primary key" : "unique",
                    Dump(table.NamesOf(key)), Value()});
  }
  const Json options = OptionsOf(table);
  for (const auto& [name, value] : options.items()) {
    if (IsEmptyJson(value)) continue;
    rows.push_back({"option", name, Value(),
                    value.is_string() ? value.get<std::string>() : Dump(value), Value()});
  }
  return ListRows(std::move(rows));
}

std::unique_ptr<Rows> InferTable(Session& session, const Arguments& arguments,
                                 const Lookups& /*lookups*/) {
  std::vector<std::vector<Value>> rows;
  const Snapshot snapshot = session.database().Read();
  Files& files = session.database().engine().files();
  const Json scope = AdoptionScope(files, arguments.Text("folder"), arguments.options());
  for (const InferredColumn& column : InferColumns(snapshot, files, scope)) {
    const Json& definition = column.definition;
    rows.push_back({definition["name"].get<std::string>(), definition["type"].get<std::string>(),
                    Dump(definition), column.notes});
  }
  return ListRows(std::move(rows));
}

}  // namespace

void AddDescribingFunctions(Functions& functions) {
  functions.tables.push_back(
      {.declaration = {.name = "list_tables",
                       .summary = "Each table, with its name in SQL, its size, its latest version "
                                  "and how many problems it has.",
                       .example =
                           "SELECT sql_name, row_count, version, problems FROM list_tables;"},
       .columns = {{"table_name", "TEXT"},
                   {"sql_name", "TEXT"},
                   {"row_count", "INTEGER"},
                   {"version", "INTEGER"},
                   {"history", "INTEGER"},
                   {"problems", "INTEGER"},
                   {"description", "TEXT"}},
       .rows = [](Session& session, const Arguments& /*arguments*/, const Lookups& /*lookups*/)
           -> std::unique_ptr<Rows> { return std::make_unique<TableListing>(session); }});
  functions.tables.push_back(
      {.declaration = {.name = "describe_table",
                       .required = {"table"},
                       .summary = "The columns, CHECKs, keys and options of a table.",
                       .example = "SELECT kind, name, type FROM describe_table('film');"},
       .columns = {{"kind", "TEXT"},
                   {"name", "TEXT"},
                   {"type", "TEXT"},
                   {"definition", "TEXT"},
                   {"description", "TEXT"}},
       .rows = DescribeTable});
  functions.tables.push_back(
      {.declaration =
           {.name = "infer_table",
            .required = {"folder"},
            .options = {"tag", "where", "exclude", "ignore"},
            .summary =
                "Proposes a column for each key of the notes that adopt_rows would take, and "
                "counts the notes that have it.",
            .example = "SELECT name, type, notes FROM infer_table('Books');"},
       .columns =
           {{"name", "TEXT"}, {"type", "TEXT"}, {"definition", "TEXT"}, {"notes", "INTEGER"}},
       .rows = InferTable});
}

}  // namespace datanotes
