#pragma once

#include <span>
#include <vector>

#include "journal/columns/column_scanner.h"
#include "journal/snapshot/table_rows.h"

namespace datanotes {

// Filters views on their columns. It keeps its buffers, since a join asks once a row.
class Scanner {
 public:
  // The rows that pass every condition, in path order. A column may be TableRows::kPathColumn.
  // Valid until the next call.
  std::span<const TableRows::Position> Select(const TableRows& view,
                                              std::span<const ColumnTest> conditions);

 private:
  ColumnScanner rows_;
  ColumnScanner records_;
  std::vector<TableRows::Position> merged_;
};

}  // namespace datanotes
