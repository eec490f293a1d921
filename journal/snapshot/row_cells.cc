#include "journal/snapshot/row_cells.h"

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

namespace datanotes {

RowCells::RowCells(std::span<const Cell> cells) : RowCells(cells.size()) {
  size_t text_bytes = 0;
  for (const Cell& cell : cells) {
    if (!IsNull(cell)) ++count_;
    if (const auto* text = std::get_if<std::string_view>(&cell)) text_bytes += text->size() + 1;
  }
  // NOLINTNEXTLINE(*-avoid-c-arrays)
  auto block = std::make_shared<Entry[]>(count_ + text_bytes / sizeof(Entry) + 1);
  Entry* next = block.get();
  size_t at = count_ * sizeof(Entry);
  for (uint32_t column = 0; column < size_; ++column) {
    if (const auto* text = std::get_if<std::string_view>(&cells[column])) {
      *next++ = {column, static_cast<uint32_t>(text->size()), at};
      at += text->copy(reinterpret_cast<char*>(block.get()) + at, text->size()) + 1;
    } else if (const auto* integer = std::get_if<int64_t>(&cells[column])) {
      *next++ = {column, kInteger, std::bit_cast<uint64_t>(*integer)};
    } else if (const auto* real = std::get_if<double>(&cells[column])) {
      *next++ = {column, kReal, std::bit_cast<uint64_t>(*real)};
    }
  }
  block_ = std::move(block);
}

Cell RowCells::CellOf(const Entry& entry) const {
  if (entry.size == kInteger) return std::bit_cast<int64_t>(entry.word);
  if (entry.size == kReal) return std::bit_cast<double>(entry.word);
  return std::string_view(reinterpret_cast<const char*>(block_.get()) + entry.word, entry.size);
}

Cell RowCells::operator[](size_t column) const {
  // Each NULL before it moves its entry one place to the left.
  const auto candidates = entries()
                              .first(std::min<size_t>(column + 1, count_))
                              .subspan(column - std::min<size_t>(column, size_ - count_));
  const auto found = std::ranges::lower_bound(candidates, column, {}, &Entry::column);
  return found != candidates.end() && found->column == column ? CellOf(*found) : Cell();
}

void RowCells::Set(size_t column, const Cell& cell) {
  std::vector<Cell> cells(size_);
  ForEachValue([&](size_t place, const Cell& held) { cells[place] = held; });
  cells[column] = cell;
  *this = RowCells(cells);
}

std::vector<Value> RowCells::All() const {
  std::vector<Value> values(size_);
  ForEachValue([&](size_t column, const Cell& cell) { values[column] = Own(cell); });
  return values;
}

}  // namespace datanotes
