#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/problem.h"
#include "journal/rules/sql_check.h"
#include "journal/snapshot/catalog.h"
#include "vault/filter/filter.h"

namespace datanotes {

// A rule that is a filter: a CHECK, a `ref_where` or a `ref_by`.
struct FilterRule {
  std::optional<Filter> filter;  // Nullopt if it is malformed, so that nothing passes.
  Problem problem;               // Of a row that does not pass.

  bool Holds(const Row& row, const Neighbours& neighbours) const {
    return filter && filter->Matches(row, neighbours);
  }
};

// What one column asks of a row, beyond its type.
struct ColumnRules {
  size_t column = 0;
  bool required = false;  // False for an identity, which the row gets on its first write.
  bool unique = false;
  bool bounded = false;  // It has `min`, `max` or `step`.
  bool links = false;
  bool acyclic = false;
  std::optional<FilterRule> ref_where;  // On each row that it names.
  std::optional<FilterRule> ref_by;     // On its own row.
};

// A rule of the first hop's table reads these columns of the rows at the end of `chain`.
struct LinkedRead {
  std::vector<Hop> chain;
  std::vector<size_t> columns;
};

struct TableRules {
  std::vector<ColumnRules> columns;  // Only those that ask something.
  std::vector<FilterRule> checks;
  std::vector<std::unique_ptr<SqlCheck>> sql_checks;
  std::set<const Table*> reads;  // The tables whose rows these rules look at.

  // How rules, of any table, look at the rows of this one.
  std::vector<LinkedRead> linked_reads;
  std::vector<Hop> vocabulary_of;
};

// The rules of every table, compiled. Get it from Catalog::Derived.
class Rulebook {
 public:
  explicit Rulebook(const Catalog& catalog);

  const TableRules& Of(const Table& table) const { return tables_[table.index]; }
  // Whether any column holds links.
  bool has_links() const { return has_links_; }

 private:
  void AddColumn(const Schema& schema, const Table& table, size_t index);
  // `filter` is about `table`, which the rule's own table reaches through `via`, if that is given.
  FilterRule Compile(const Schema& schema, const Table& table, const Json& filter, Filter::Use use,
                     Problem problem, std::optional<Hop> via = std::nullopt);

  std::vector<TableRules> tables_;
  bool has_links_ = false;
};

// Whether a thread of ours may check rows while another uses SQLite.
bool MayCheckInThreads(const Catalog& catalog);

// The problem of a row that does not pass. `failure` is what SqlCheck::Failure says.
Problem CheckProblem(const Constraint& constraint, const std::string& failure = "");

// The column of its vocabulary table from which `user` takes its values; nullopt for the note's
// name.
std::optional<size_t> TermColumn(const Column& user);
// The value that a row of that table stands for.
std::string TermOf(const Column& user, const Row& row);

}  // namespace datanotes
