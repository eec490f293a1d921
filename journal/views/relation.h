#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "journal/views/program.h"

namespace datanotes {

// A SELECT in the making, over a source that has the columns `row_note` and `row_path`.
struct Relation {
  std::string from;
  std::vector<std::string> where;
  std::vector<ViewField> fields;
  // If each row is a row of one table, that table, any of whose keys can then be read.
  const Table* table = nullptr;
};

// Gathers the steps and helpers of a ViewProgram. What it cannot do throws, saying why.
class ViewBuilder {
 public:
  explicit ViewBuilder(const Schema& schema) : schema_(schema) {}

  const Schema& schema() const { return schema_; }
  // Whoever adds a helper that reads the snapshot itself says here what it reads.
  ViewReach& reach() { return reach_; }

  // The SQL that calls `helper`.
  std::string Call(ViewHelper helper, const std::vector<std::string>& arguments);

  // All rows of `table` in path order, with the fields of `SELECT *`.
  Relation Scan(const Table& table);
  // A column, link path or extra key of the rows, or a field that an earlier step made.
  ViewField Field(const Relation& relation, std::string_view name);
  // The same, or date(name) shifted by days.
  ViewField Expression(const Relation& relation, std::string_view text);
  // Keeps the rows that pass `filter`, if it is not null.
  void Restrict(Relation& relation, const Json& filter);
  // The SQL for a field's value in the form in which values of its type compare.
  std::string Comparable(const ViewField& field);
  // An ORDER BY clause for these names, each of which descends if it starts with '-'.
  std::string OrderBy(const Relation& relation, const std::vector<std::string>& names);

  // Makes `select`, which gives row_note, row_path and then `fields`, a step of its own.
  Relation Step(const std::string& select, std::vector<ViewField> fields, const Table* table);
  // The same for a relation, with `tail` after its WHERE clause.
  Relation Seal(const Relation& relation, std::string_view tail = "");
  // The name that a step gives its field at `index`.
  static std::string StepColumn(size_t index);
  static std::string Select(const Relation& relation);
  // Its FROM and WHERE clauses.
  static std::string Source(const Relation& relation);

  // `relation` must have no condition that is not sealed.
  ViewProgram Finish(const Relation& relation);

 private:
  const Schema& schema_;
  std::vector<std::string> steps_;
  std::vector<ViewHelper> helpers_;
  ViewReach reach_;
};

// The field of this name, ignoring case; null if there is none.
const ViewField* FindField(const std::vector<ViewField>& fields, std::string_view name);

}  // namespace datanotes
