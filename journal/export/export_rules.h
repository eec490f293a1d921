#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// A table as it goes into an export.
struct ExportedRows {
  const Table* table = nullptr;
  std::string name;
  std::vector<NoteRef> rows;
};

// A rule as CREATE TABLE has it.
struct RuleClause {
  size_t place = 0;  // The index of its column, or past them all.
  std::string sql;
};

// The keys and constraints of `source` that SQL can state. Left out are those that its rows break
// and for which SQLite would not refuse them, such as a reference to a row that `all` lack.
std::vector<RuleClause> RuleClauses(const Snapshot& snapshot, const ExportedRows& source,
                                    const std::vector<ExportedRows>& all);

}  // namespace datanotes
