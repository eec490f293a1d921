#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "journal/snapshot/table_rows.h"
#include "journal/sqlite/collation.h"

// Sorting rows as SQLite would.
namespace datanotes {

struct SortKey {
  size_t column = 0;  // Or TableRows::kPathColumn or kRowidColumn.
  bool descending = false;
  const Rank* rank = nullptr;  // If set, texts compare by it and not by their bytes.
  bool own_rank = true;        // False if the column's type has changed since `rank` was made.
};

// By `keys`, and then by path.
bool SortsBefore(std::span<const SortKey> keys, const NoteRef& a, const NoteRef& b);

// Sets `out` to `rows`, which are in path order, in that same order.
void SortRows(const TableRows& view, std::span<const TableRows::Position> rows,
              std::span<const SortKey> keys, std::vector<TableRows::Position>& out);

}  // namespace datanotes
