#include "journal/columns/column_sort.h"

#include <iterator>
#include <string_view>
#include <utility>
#include <variant>

namespace datanotes {
namespace {

// For each code, its place by `rank`. Equal values share one.
std::vector<uint32_t> PlacesByRank(const CodedColumn& column, const Rank& rank) {
  const auto ranked = column.Ranked(rank);
  std::vector<uint32_t> places(column.code_count());
  const auto first_text = static_cast<uint32_t>(places.size() - ranked.size());
  std::iota(places.begin(), places.begin() + first_text, 0);
  for (uint32_t i = 0; i < ranked.size(); ++i) {
    const auto [value, code] = ranked[i];
    const bool tied = i > 0 && ranked[i - 1].first == value && !IsStrayRank(value);
    places[code] = tied ? places[ranked[i - 1].second] : first_text + i;
  }
  return places;
}

}  // namespace

std::weak_ordering KeyOrder(const ColumnKey& key, const Cell& a, const Cell& b) {
  const Cell& x = key.descending ? b : a;
  const Cell& y = key.descending ? a : b;
  const auto* x_text = std::get_if<std::string_view>(&x);
  const auto* y_text = std::get_if<std::string_view>(&y);
  return key.rank != nullptr && x_text != nullptr && y_text != nullptr
             ? RankOrder(*key.rank, *x_text, *y_text)
             : BinaryOrder(x, y);
}

void SortByColumn(const CodedColumn& column, std::span<uint32_t> rows, const ColumnKey& key,
                  uint32_t mask) {
  if (rows.size() < 2) return;
  const auto code = [&](uint32_t row) { return column.code(row & mask); };
  if (key.rank == nullptr) {
    SortByPlace(rows, column.code_count(), key.descending,
                [&](uint32_t row) { return column.FirstEqual(code(row)); });
  } else if (!AreFewBeside(rows, column.code_count() / 16)) {
    const std::vector<uint32_t> places = PlacesByRank(column, *key.rank);
    SortByPlace(rows, places.size(), key.descending, [&](auto row) { return places[code(row)]; });
  } else {
    std::stable_sort(rows.begin(), rows.end(), [&](auto a, auto b) {
      return std::is_lt(KeyOrder(key, column.Decode(code(a)), column.Decode(code(b))));
    });
  }
}

std::vector<uint32_t> MergeSorted(std::span<const uint32_t> longer,
                                  std::span<const uint32_t> shorter,
                                  const std::function<bool(uint32_t, uint32_t)>& before) {
  if (longer.size() < shorter.size()) std::swap(longer, shorter);
  const auto stride = std::ssize(longer) / std::max<ptrdiff_t>(std::ssize(shorter), 1);
  std::vector<uint32_t> merged;
  merged.reserve(longer.size() + shorter.size());
  auto taken = longer.begin();
  for (const auto row : shorter) {
    auto low = taken;
    while (longer.end() - low >= stride && before(low[stride - 1], row)) low += stride;
    const auto place = std::lower_bound(low, low + std::min(stride - 1, longer.end() - low), row,
                                        std::cref(before));
    merged.insert(merged.end(), taken, place);
    merged.push_back(row);
    taken = place;
  }
  merged.insert(merged.end(), taken, longer.end());
  return merged;
}

}  // namespace datanotes
