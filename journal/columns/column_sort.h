#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "journal/columns/coded_column.h"

// Sorting by coded columns, as SQLite would by their values. Ties keep their order.
namespace datanotes {

struct ColumnKey {
  size_t column = 0;
  bool descending = false;
  const Rank* rank = nullptr;  // If set, texts compare by it and not by their bytes.
};

std::weak_ordering KeyOrder(const ColumnKey& key, const Cell& a, const Cell& b);

// Only the bits of `mask` tell a row.
void SortByColumn(const CodedColumn& column, std::span<uint32_t> rows, const ColumnKey& key,
                  uint32_t mask = UINT32_MAX);

// Whether work on each of `places` would cost more than comparing the rows.
inline bool AreFewBeside(std::span<const uint32_t> rows, size_t places) {
  return rows.size() * 16 < places;
}

// A counting sort. Each place is below `places`.
template <typename PlaceOf>
void SortByPlace(std::span<uint32_t> rows, size_t places, bool descending,
                 const PlaceOf& place_of) {
  const auto place = [&](uint32_t row) -> size_t {
    return descending ? places - 1 - place_of(row) : place_of(row);
  };
  if (AreFewBeside(rows, places)) {
    std::stable_sort(rows.begin(), rows.end(), [&](auto a, auto b) { return place(a) < place(b); });
    return;
  }
  std::vector<uint32_t> starts(places + 1);
  for (const auto row : rows) ++starts[place(row) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const auto row : std::vector(rows.begin(), rows.end())) rows[starts[place(row)]++] = row;
}

// Merges by searching the longer list, since comparing is dear and the other is mostly short.
std::vector<uint32_t> MergeSorted(std::span<const uint32_t> longer,
                                  std::span<const uint32_t> shorter,
                                  const std::function<bool(uint32_t, uint32_t)>& before);

}  // namespace datanotes
