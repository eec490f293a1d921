#pragma once

#include <span>
#include <vector>

#include "journal/columns/column_scanner.h"
#include "journal/columns/column_sort.h"
#include "journal/items/item_view.h"

namespace datanotes {

// Filters and sorts the rows of views. It keeps its buffers, since a join asks once a row.
class ItemScanner {
 public:
  // The rows that pass every test, by `keys`, then by path, and then as they come in their file.
  // Both name stored columns. Valid until the next call.
  std::span<const ItemView::Position> Select(const ItemView& view,
                                             std::span<const ColumnTest> tests,
                                             std::span<const ColumnKey> keys);

 private:
  ColumnScanner scanner_;
  std::vector<ItemView::Position> rows_;
  std::vector<ItemView::Position> layer_rows_;
};

}  // namespace datanotes
