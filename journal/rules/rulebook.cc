#include "journal/rules/rulebook.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/path.h"
#include "journal/sqlite/connection.h"

namespace datanotes {
namespace {

Json Condition(const std::string& key, const char* test, Json operand) {
  return Json::object({{key, Json::object({{test, std::move(operand)}})}});
}

// Each value of the deciding column, and the values that it allows in the target; null for no link.
std::vector<std::pair<Json, Json>> RefByCases(const Json& ref_by) {
  std::vector<std::pair<Json, Json>> cases;
  Json above;
  for (const Json& level : ref_by.value("levels", Json::array())) {
    cases.emplace_back(level, std::exchange(above, level));
  }
  const Json map = ref_by.value("map", Json::object());
  for (const auto& entry : map.items()) cases.emplace_back(entry.key(), entry.value());
  return cases;
}

// A `ref_by` as the filter that it stands for; null if it has no such shape.
Json RefByFilter(const Column& link) {
  const Json& ref_by = link.ref_by;
  if (!ref_by.is_object()) return nullptr;
  const Json own = ref_by.value("column", Json());
  const Json theirs = ref_by.value("target_column", own);
  if (!own.is_string() || !theirs.is_string()) return nullptr;

  Json branches = Json::array({Condition(own, "exists", false)});
  for (const auto& [value, allowed] : RefByCases(ref_by)) {
    Json branch = Condition(own, "eq", value);
    branch.update(allowed.is_null()
                      ? Condition(link.name, "exists", false)
                      : Condition(link.name + '.' + theirs.get<std::string>(), "in",
                                  allowed.is_array() ? allowed : Json::array({allowed})));
    branches.push_back(std::move(branch));
  }
  return Json::object({{"or", std::move(branches)}});
}

}  // namespace

Rulebook::Rulebook(const Catalog& catalog) : tables_(catalog.schema().tables.size()) {
  const Schema& schema = catalog.schema();
  for (const Table& table : schema.tables) {
    for (size_t i = 0; i < table.columns.size(); ++i) AddColumn(schema, table, i);
    TableRules& own = tables_[table.index];
    for (const Constraint& constraint : table.constraints) {
      if (constraint.is_sql) {
        own.sql_checks.push_back(std::make_unique<SqlCheck>(table, constraint));
      } else {
        own.checks.push_back(Compile(schema, table, constraint.check, Filter::Use::kCheck,
                                     CheckProblem(constraint)));
      }
    }
  }
}

void Rulebook::AddColumn(const Schema& schema, const Table& table, size_t index) {
  const Column& column = table.columns[index];
  ColumnRules rules{.column = index,
                    .required = column.required && column.identity == Identity::kNone,
                    .unique = column.unique || index == table.id_column,
                    .bounded = column.min || column.max || column.step,
                    .links = column.type.element() == Type::kLink};
  rules.acyclic = rules.links && (column.acyclic || column.hierarchy);
  has_links_ = has_links_ || rules.links;
  TableRules& own = tables_[table.index];

  if (column.ref != nullptr) own.reads.insert(column.ref);
  if (column.ref != nullptr && !column.ref_where.is_null()) {
    rules.ref_where = Compile(schema, *column.ref, column.ref_where, Filter::Use::kRule,
                              {"ref", column.name,
                               fmt::format("breaks its ref_where {}; link to a row that passes it",
                                           Dump(column.ref_where))},
                              Hop{&table, index});
  }
  if (!column.ref_by.is_null()) {
    rules.ref_by = Compile(schema, table, RefByFilter(column), Filter::Use::kRule,
                           {"ref", column.name,
                            fmt::format("{} breaks its ref_by {}; change the link or the value "
                                        "that it depends on",
                                        column.name, Dump(column.ref_by))});
  }
  if (column.vocabulary != nullptr) {
    own.reads.insert(column.vocabulary);
    tables_[column.vocabulary->index].vocabulary_of.push_back({&table, index});
  }
  if (rules.required || rules.unique || rules.bounded || rules.links ||
      column.vocabulary != nullptr || !column.generated.empty()) {
    own.columns.push_back(std::move(rules));
  }
}

FilterRule Rulebook::Compile(const Schema& schema, const Table& table, const Json& filter,
                             Filter::Use use, Problem problem, std::optional<Hop> via) {
  FilterRule rule{.problem = std::move(problem)};
  try {
    rule.filter.emplace(schema, table, filter, use);
  } catch (const Error& error) {
    rule.problem.message = fmt::format("the rule of {} is malformed: {}; mend it in {}",
                                       rule.problem.name, error.what(), schema.path);
    return rule;
  }

  std::vector<std::vector<Hop>> chains = rule.filter->chains();
  if (via) {
    chains.emplace_back();
    for (std::vector<Hop>& chain : chains) chain.insert(chain.begin(), *via);
  }
  for (std::vector<Hop>& chain : chains) {
    const Table& end = *chain.back().table->columns[chain.back().column].ref;
    tables_[chain.front().table->index].reads.insert(&end);
    LinkedRead read{.chain = std::move(chain)};
    for (size_t i = 0; i < end.columns.size(); ++i) {
      if (FilterReads(table, filter, end, i)) read.columns.push_back(i);
    }
    tables_[end.index].linked_reads.push_back(std::move(read));
  }
  return rule;
}

bool MayCheckInThreads(const Catalog& catalog) {
  const auto has_sql = [](const Table& table) {
    return std::ranges::any_of(table.constraints, &Constraint::is_sql);
  };
  return std::ranges::none_of(catalog.schema().tables, has_sql) || SqliteAllowsThreads();
}

Problem CheckProblem(const Constraint& constraint, const std::string& failure) {
  const Json& check = constraint.check;
  std::string advice = constraint.hint;
  if (!failure.empty()) advice = "it cannot be evaluated: " + failure;
  if (advice.empty()) advice = "change the values so that the rule holds";
  return {"check", constraint.name,
          fmt::format("violates CHECK {}: {}; {}", constraint.name,
                      check.is_string() ? check.get<std::string>() : Dump(check), advice)};
}

std::optional<size_t> TermColumn(const Column& user) {
  return user.vocabulary_column ? user.vocabulary_column : user.vocabulary->FindColumn("name");
}

std::string TermOf(const Column& user, const Row& row) {
  const auto column = TermColumn(user);
  return column ? ToText(row.cell(*column)) : std::string(NoteNameOf(row.path()));
}

}  // namespace datanotes
