#include "journal/items/item_scanner.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <utility>

namespace datanotes {
namespace {

// Sets `out` to those of `rows`, which ascend, that the layer does not hide.
void KeepShownRows(const ItemLayer& layer, std::span<const uint32_t> rows,
                   std::vector<uint32_t>& out) {
  const ItemBlock& block = *layer.block;
  out.clear();
  auto hidden = layer.hidden.begin();
  for (auto row = rows.begin(); row != rows.end();) {
    hidden = std::partition_point(hidden, layer.hidden.end(),
                                  [&](uint32_t slot) { return block.FirstRow(slot + 1) <= *row; });
    const bool last = hidden == layer.hidden.end();
    const auto stop =
        last ? rows.end() : std::lower_bound(row, rows.end(), block.FirstRow(*hidden));
    out.insert(out.end(), row, stop);
    row = last ? stop : std::lower_bound(stop, rows.end(), block.FirstRow(*hidden + 1));
  }
}

// An untyped column has two codes for 4 and 4.0, whose rows must mingle.
bool IsOrderOfCodes(const Extractor& extractor, const ColumnKey& key) {
  const bool untyped =
      key.column < extractor.columns.size() && extractor.columns[key.column].comparison.untyped;
  return !key.descending && key.rank == nullptr && !untyped;
}

}  // namespace

std::span<const ItemView::Position> ItemScanner::Select(const ItemView& view,
                                                        std::span<const ColumnTest> tests,
                                                        std::span<const ColumnKey> keys) {
  // Rows come in that order as it is.
  if (!keys.empty() && keys.back().column == 0 && !keys.back().descending)
    keys = keys.first(keys.size() - 1);
  const auto before = [&](ItemView::Position a, ItemView::Position b) {
    for (const ColumnKey& key : keys) {
      const auto order = KeyOrder(key, view.cell(a, key.column), view.cell(b, key.column));
      if (std::is_neq(order)) return std::is_lt(order);
    }
    return view.cell(a, 0) < view.cell(b, 0);
  };
  // As for a GROUP BY of all rows. The column has them in that order.
  if (const ItemLayer& layer = view.layers().front();
      view.layers().size() == 1 && layer.hidden.empty() && tests.empty() && keys.size() == 1 &&
      IsOrderOfCodes(view.extractor(), keys[0])) {
    const CodedColumn& column = layer.block->column(keys[0].column);
    return column.RowsWith(0, column.code_count());
  }
  rows_.clear();
  // The smallest first, so that the largest is merged once.
  for (auto index = static_cast<uint32_t>(view.layers().size()); index-- > 0;) {
    const ItemLayer& layer = view.layers()[index];
    const ItemBlock& block = *layer.block;
    const auto passing =
        scanner_.Select([&](size_t column) -> const CodedColumn& { return block.column(column); },
                        block.size(), tests);
    if (index == 0 && rows_.empty() && layer.hidden.empty() && keys.empty()) return passing;
    if (passing.empty()) continue;
    KeepShownRows(layer, passing, layer_rows_);
    for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
      SortByColumn(block.column(key->column), layer_rows_, *key);
    }
    for (ItemView::Position& row : layer_rows_) row |= index << ItemView::kRowBits;
    if (rows_.empty()) {
      std::swap(rows_, layer_rows_);
    } else {
      rows_ = MergeSorted(layer_rows_, rows_, before);
    }
  }
  return rows_;
}

}  // namespace datanotes
