#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "journal/snapshot/table_rows.h"

// Sorting rows as SQLite would.
namespace datanotes {

// The ranks of texts that are no values of the column's type. Such texts compare by their bytes.
inline constexpr int64_t kBeforeAll = INT64_MIN;
inline constexpr int64_t kAfterAll = INT64_MAX;
inline bool IsStrayRank(int64_t rank) { return rank == kBeforeAll || rank == kAfterAll; }

std::weak_ordering RankOrder(const Rank& rank, std::string_view a, std::string_view b);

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
