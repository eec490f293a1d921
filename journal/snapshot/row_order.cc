#include "journal/snapshot/row_order.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace datanotes {
namespace {

// Rows that are all the segment's, or all records.
using HalfOfRows = std::span<TableRows::Position>;

bool IsSegmentRow(TableRows::Position row) { return (row & TableRows::kRecordBit) == 0; }

Cell SortedCell(const NoteRef& note, size_t column) {
  if (column == TableRows::kRowidColumn) return int64_t{note.id()};
  return column == TableRows::kPathColumn ? Cell(note.path()) : note.cell(column);
}

std::weak_ordering KeyOrder(const SortKey& key, const NoteRef& a, const NoteRef& b) {
  const Cell x = SortedCell(key.descending ? b : a, key.column);
  const Cell y = SortedCell(key.descending ? a : b, key.column);
  const auto* x_text = std::get_if<std::string_view>(&x);
  const auto* y_text = std::get_if<std::string_view>(&y);
  return key.rank != nullptr && x_text != nullptr && y_text != nullptr
             ? RankOrder(*key.rank, *x_text, *y_text)
             : BinaryOrder(x, y);
}

// Whether work on each of `places` would cost more than comparing the rows.
bool AreFewBeside(HalfOfRows rows, size_t places) { return rows.size() * 16 < places; }

// A stable counting sort. Each place is below `places`.
template <typename PlaceOf>
void SortByPlace(HalfOfRows rows, size_t places, bool descending, const PlaceOf& place_of) {
  const auto place = [&](TableRows::Position row) -> size_t {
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

// Ties keep their order.
void SortByKey(const TableRows& view, HalfOfRows rows, const SortKey& key) {
  if (rows.size() < 2) return;
  if (key.column == TableRows::kRowidColumn) {
    const auto id = [&](TableRows::Position row) { return view.id(row); };
    SortByPlace(rows, size_t{id(std::ranges::max(rows, {}, id))} + 1, key.descending, id);
    return;
  }
  const CodedColumn& column =
      IsSegmentRow(rows.front()) ? view.SegmentColumn(key.column) : view.RecordColumn(key.column);
  const auto code = [&](auto row) { return column.code(row & ~TableRows::kRecordBit); };
  if (key.rank == nullptr) {
    SortByPlace(rows, column.code_count(), key.descending, code);
  } else if (key.own_rank && !AreFewBeside(rows, column.code_count() / 16)) {
    const std::vector<uint32_t> places = PlacesByRank(column, *key.rank);
    SortByPlace(rows, places.size(), key.descending, [&](auto row) { return places[code(row)]; });
  } else {
    std::stable_sort(rows.begin(), rows.end(), [&](auto a, auto b) {
      return std::is_lt(KeyOrder(key, view.note(a), view.note(b)));
    });
  }
}

// Merges by searching the longer half, since comparing is dear and the other is mostly short.
void MergeHalves(const TableRows& view, HalfOfRows longer, HalfOfRows shorter,
                 std::span<const SortKey> keys, std::vector<TableRows::Position>& out) {
  if (longer.size() < shorter.size()) std::swap(longer, shorter);
  const auto before = [&](auto a, auto b) { return SortsBefore(keys, view.note(a), view.note(b)); };
  const auto stride = std::ssize(longer) / std::max<ptrdiff_t>(std::ssize(shorter), 1);
  std::vector<TableRows::Position> merged;
  merged.reserve(longer.size() + shorter.size());
  auto taken = longer.begin();
  for (const auto row : shorter) {
    auto low = taken;
    while (longer.end() - low >= stride && before(low[stride - 1], row)) low += stride;
    const auto place =
        std::lower_bound(low, low + std::min(stride - 1, longer.end() - low), row, before);
    merged.insert(merged.end(), taken, place);
    merged.push_back(row);
    taken = place;
  }
  merged.insert(merged.end(), taken, longer.end());
  out = std::move(merged);
}

}  // namespace

bool SortsBefore(std::span<const SortKey> keys, const NoteRef& a, const NoteRef& b) {
  for (const SortKey& key : keys) {
    if (const auto order = KeyOrder(key, a, b); std::is_neq(order)) return std::is_lt(order);
  }
  return a.path() < b.path();
}

void SortRows(const TableRows& view, std::span<const TableRows::Position> rows,
              std::span<const SortKey> keys, std::vector<TableRows::Position>& out) {
  std::span<const SortKey> passes = keys;
  if (!keys.empty() && keys.back().column == TableRows::kRowidColumn && !keys.back().descending &&
      rows.size() > view.segment_size() / 2 && rows.size() == view.All().size()) {
    rows = view.ByRowid();
    passes = keys.first(keys.size() - 1);
  }
  out.assign(rows.begin(), rows.end());
  if (passes.empty()) return;
  const auto middle = view.record_count() == 0
                          ? out.end()
                          : std::stable_partition(out.begin(), out.end(), IsSegmentRow);
  const HalfOfRows segment(out.begin(), middle);
  const HalfOfRows records(middle, out.end());
  for (auto key = passes.rbegin(); key != passes.rend(); ++key) {
    SortByKey(view, segment, *key);
    SortByKey(view, records, *key);
  }
  if (!segment.empty() && !records.empty()) MergeHalves(view, segment, records, keys, out);
}

}  // namespace datanotes
