#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "vtab/table/planner.h"

namespace datanotes {

// The versions of a table that one xFilter asks for, oldest first.
class TimeWalk {
 public:
  // Throws, showing the form to use, if the plan's conditions on time cannot be answered.
  void Start(const NoteTable& table, const Snapshot& snapshot, TableId id, const ScanPlan& plan,
             sqlite3_value** operands);
  // Moves to the first version, or the next. False at the end.
  bool Next(const Snapshot& snapshot);

  const Version& version() const { return *version_; }
  // As it was asked for, since SQLite may test it again.
  std::string timestamp() const;
  // Tells this point in time from the others that a statement may ask for. Never 0.
  int64_t tag() const;

 private:
  void StartAt(const Snapshot& snapshot, const Cell& point, bool is_timestamp);
  void Narrow(const Term& term, sqlite3_value* operand);

  TableId table_ = kNoTable;
  std::optional<Version> version_;
  std::optional<Value> asked_;  // The one point that gave `version_`, which a join asks for again.
  bool by_timestamp_ = false;
  int64_t next_ = 0;
  int64_t last_ = -1;
  std::optional<std::set<int64_t>> listed_;
};

}  // namespace datanotes
