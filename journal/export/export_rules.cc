#include "journal/export/export_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>

#include "base/progress.h"
#include "journal/export/filter_sql.h"
#include "journal/rules/rulebook.h"
#include "journal/sqlite/sql.h"
#include "journal/sqlite/tokens.h"

namespace datanotes {
namespace {

constexpr size_t kAfterColumns = SIZE_MAX;

std::string ListOf(std::vector<std::string> items, std::string (*quote)(std::string_view)) {
  for (std::string& item : items) item = quote(item);
  return fmt::to_string(fmt::join(items, ", "));
}

// "" unless the parent's values are unique, and hold each of the column's.
std::string ReferenceClause(const ExportedRows& source, size_t index,
                            const std::vector<ExportedRows>& all) {
  const Column& column = source.table->columns[index];
  const auto parent = std::ranges::find(all, column.vocabulary, &ExportedRows::table);
  const auto key = parent != all.end() ? TermColumn(column) : std::nullopt;
  if (!key || !parent->table->columns[*key].unique) return "";
  std::set<std::string> values;
  for (const NoteRef& row : parent->rows) {
    if (!IsNull(row.cell(*key)) && !values.insert(ToText(row.cell(*key))).second) return "";
  }
  for (const NoteRef& row : source.rows) {
    if (!IsNull(row.cell(index)) && !values.contains(ToText(row.cell(index)))) return "";
  }
  return fmt::format("REFERENCES {}({})", QuoteName(parent->name),
                     QuoteName(parent->table->columns[*key].name));
}

// SQLite would number a row whose INTEGER PRIMARY KEY is NULL, and lets any other key be NULL.
bool IsWhole(const TableKey& key, const std::vector<NoteRef>& rows) {
  return std::ranges::none_of(rows, [&](const NoteRef& row) {
    return std::ranges::any_of(key.columns,
                               [&](size_t column) { return IsNull(row.cell(column)); });
  });
}

}  // namespace

std::vector<RuleClause> RuleClauses(const Snapshot& snapshot, const ExportedRows& source,
                                    const std::vector<ExportedRows>& all) {
  const Table& table = *source.table;
  std::vector<RuleClause> clauses;
  std::optional<size_t> primary;  // The column that is unique by being the primary key.
  for (const TableKey& key : table.keys) {
    const bool is_primary = key.name == kPrimaryKey && IsWhole(key, source.rows);
    if (is_primary && !key.is_composite()) primary = key.columns.front();
    if (!is_primary && !key.is_composite()) continue;
    clauses.push_back({kAfterColumns, fmt::format("{} ({})", is_primary ? "PRIMARY KEY" : "UNIQUE",
                                                  ListOf(table.NamesOf(key), QuoteName))});
  }
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    const auto add_check = [&](std::string_view test, const auto& operand) {
      clauses.push_back(
          {i, fmt::format("CHECK ({} {} ({}))", QuoteName(column.name), test, operand)});
    };
    if (column.required) clauses.push_back({i, "NOT NULL"});
    if (column.unique && i != primary) clauses.push_back({i, "UNIQUE"});
    if (column.type.type == Type::kList) continue;
    if (column.type.type == Type::kEnum) add_check("IN", ListOf(column.type.values, QuoteText));
    if (column.min && std::isfinite(*column.min)) add_check(">=", *column.min);
    if (column.max && std::isfinite(*column.max)) add_check("<=", *column.max);
    if (std::string sql = ReferenceClause(source, i, all); !sql.empty())
      clauses.push_back({i, std::move(sql)});
  }
  const auto add_named = [&](const Constraint& constraint, std::string_view sql) {
    clauses.push_back(
        {kAfterColumns, fmt::format("CONSTRAINT {} CHECK ({})", QuoteName(constraint.name), sql)});
  };
  for (const Constraint& constraint : table.constraints) {
    if (constraint.is_sql) continue;
    if (const auto sql = FilterAsSql(snapshot.schema(), table, constraint.check))
      add_named(constraint, *sql);
  }
  // Under our limits first, since the export's own connection has none.
  for (const auto& check : snapshot.catalog().Derived<Rulebook>().Of(table).sql_checks) {
    const auto breaks_it = [&](const NoteRef& row) {
      CheckInterrupt();
      return check->Failure(row).has_value();
    };
    if (!check->Fault().empty() || std::ranges::any_of(source.rows, breaks_it)) continue;
    add_named(check->constraint(),
              SourceOf(Tokenize(check->constraint().check.get_ref<const std::string&>())));
  }
  return clauses;
}

}  // namespace datanotes
