#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "journal/columns/column_sort.h"
#include "journal/snapshot/table_rows.h"

// Sorting rows as SQLite would.
namespace datanotes {

// The column may be TableRows::kPathColumn or kRowidColumn.
struct SortKey : ColumnKey {
  // For kRowidColumn, if that is not the note's id. Only SortsBefore heeds it.
  std::function<int64_t(const NoteRef&)> rowid;
};

// By `keys`, and then by path.
bool SortsBefore(std::span<const SortKey> keys, const NoteRef& a, const NoteRef& b);

// Sets `out` to `rows`, which are in path order, in that same order.
void SortRows(const TableRows& view, std::span<const TableRows::Position> rows,
              std::span<const SortKey> keys, std::vector<TableRows::Position>& out);

}  // namespace datanotes
