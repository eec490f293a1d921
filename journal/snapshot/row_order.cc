#include "journal/snapshot/row_order.h"

#include <algorithm>

namespace datanotes {
namespace {

// Rows that are all the segment's, or all records.
using HalfOfRows = std::span<TableRows::Position>;

bool IsSegmentRow(TableRows::Position row) { return (row & TableRows::kRecordBit) == 0; }

Cell SortedCell(const NoteRef& note, const SortKey& key) {
  if (key.column == TableRows::kRowidColumn) return key.rowid ? key.rowid(note) : note.id();
  return key.column == TableRows::kPathColumn ? Cell(note.path()) : note.cell(key.column);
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
  SortByColumn(column, rows, key, ~TableRows::kRecordBit);
}

}  // namespace

bool SortsBefore(std::span<const SortKey> keys, const NoteRef& a, const NoteRef& b) {
  for (const SortKey& key : keys) {
    const auto order = KeyOrder(key, SortedCell(a, key), SortedCell(b, key));
    if (std::is_neq(order)) return std::is_lt(order);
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
  if (segment.empty() || records.empty()) return;
  out = MergeSorted(segment, records,
                    [&](auto a, auto b) { return SortsBefore(keys, view.note(a), view.note(b)); });
}

}  // namespace datanotes
