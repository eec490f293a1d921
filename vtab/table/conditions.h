#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "journal/snapshot/scan.h"
#include "vtab/table/planner.h"

namespace datanotes {

// The terms of one xFilter as conditions on columns. They let through at least the rows that
// SQLite's own comparison would, whatever affinity the other side has; a term for which that is not
// sure is left out. It keeps its buffers, since a join asks once a row.
class Conditions {
 public:
  // Operands are borrowed unless `keep`, which a scan of several versions needs.
  void Set(const NoteTable& table, const Binding& binding, const ScanPlan& plan,
           sqlite3_value** operands, bool keep);

  // Whether no row can pass, as with `= NULL`.
  bool impossible() const { return impossible_; }
  std::span<const ColumnTest> list() const { return {conditions_.data(), count_}; }
  // The condition, if any, that names few enough rows to be looked up by key. One on the rowid
  // must be, since no scan can test it.
  const ColumnTest* keyed() const { return keyed_ < count_ ? &conditions_[keyed_] : nullptr; }

 private:
  bool Fill(ColumnTest& condition, const Field& field, const ScanPlan::Term& term,
            sqlite3_value* operand, bool keep);
  bool AddOperand(ColumnTest& condition, const Field& field, sqlite3_value* operand, bool keep);

  std::vector<ColumnTest> conditions_;
  size_t count_ = 0;
  size_t keyed_ = 0;
  bool impossible_ = false;
  std::deque<std::string> texts_;
};

}  // namespace datanotes
