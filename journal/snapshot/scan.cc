#include "journal/snapshot/scan.h"

#include <algorithm>
#include <cstdint>
#include <iterator>

namespace datanotes {

std::span<const TableRows::Position> Scanner::Select(const TableRows& view,
                                                     std::span<const ColumnTest> conditions) {
  if (conditions.empty()) return view.All();
  const auto rows =
      rows_.Select([&](size_t column) -> const CodedColumn& { return view.SegmentColumn(column); },
                   view.segment_size(), conditions);
  if (view.plain()) return rows;
  auto records = records_.Select(
      [&](size_t column) -> const CodedColumn& { return view.RecordColumn(column); },
      view.record_count(), conditions);
  std::vector<uint32_t> with_misfits;
  if (!view.misfits().empty()) {
    std::ranges::set_union(records, view.misfits(), std::back_inserter(with_misfits));
    records = with_misfits;
  }
  view.Merge(rows, records, merged_);
  return merged_;
}

}  // namespace datanotes
