#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/problem.h"
#include "journal/links/link_graph.h"
#include "journal/rules/rulebook.h"
#include "journal/snapshot/snapshot.h"

namespace datanotes {

// Which to check of the rules whose cost grows with the rows involved.
struct CostlyRules {
  bool unique = true;
  bool cycles = true;
};

// Finds the problems of one snapshot's files. It remembers what rows have in common (links, shared
// values, ancestors), so one Checker for many notes is linear. One thread at a time.
class Checker {
 public:
  explicit Checker(const Snapshot& snapshot)
      : graph_(snapshot), rulebook_(snapshot.catalog().Derived<Rulebook>()) {}
  LinkGraph& graph() { return graph_; }

  // Every problem of one file of any kind: those of its text and, for a row, each rule that it
  // breaks. Reads no text, so a broken rule has no line.
  Problems Check(const NoteRef& note, CostlyRules costly = {});

 private:
  void CheckColumn(const Table& table, const ColumnRules& rules, const NoteRef& row,
                   CostlyRules costly, Problems& problems);
  void CheckUnique(const Table& table, size_t column, const NoteRef& row, Problems& problems);
  void CheckComposite(const Table& table, const TableKey& key, const NoteRef& row,
                      Problems& problems);
  void CheckTerm(const Column& column, const Cell& term, Problems& problems);
  std::optional<Problem> CheckLink(const Column& column, const ColumnRules& rules,
                                   const NoteRef& row, std::string_view link,
                                   const std::optional<NoteRef>& file);

  LinkGraph graph_;
  const Rulebook& rulebook_;
  // Two rows of each value that several share.
  std::map<std::pair<const Column*, std::string>, std::vector<NoteRef>> shared_values_;
};

// The problem of a row that leaves a required column empty, or repeats another row's value.
Problem MissingValue(const Column& column);
Problem RepeatedValue(const Column& column, const Cell& value, const NoteRef& other);

// Whether `problems` has one under this column's name, such as a value that cannot be read.
bool HasProblemIn(const Problems& problems, const Column& column);

// The values that a row has for a key, as a message quotes them.
std::string ShownValues(const TableKey& key, const Row& row);

// The form in which unique values compare.
std::string UniqueKey(const Column& column, const Cell& value);

}  // namespace datanotes
