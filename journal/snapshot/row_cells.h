#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "vault/note/value.h"

namespace datanotes {

// The cells of one row, in one block of memory that its copies share. A NULL takes no room.
class RowCells {
 public:
  RowCells() = default;
  // So many NULLs.
  explicit RowCells(size_t size) : size_(static_cast<uint32_t>(size)) {}
  explicit RowCells(std::span<const Cell> cells);

  size_t size() const { return size_; }
  Cell operator[](size_t column) const;
  void Set(size_t column, const Cell& cell);
  std::vector<Value> All() const;

  // Calls `visit(column, cell)` for each that is not NULL.
  template <typename Visitor>
  void ForEachValue(const Visitor& visit) const {
    for (const Entry& entry : entries()) visit(size_t{entry.column}, CellOf(entry));
  }

  // Has the processor fetch a cell that is about to be read.
  void Prefetch(size_t column) const {
    if (count_ != 0) __builtin_prefetch(&entries()[std::min<size_t>(column, count_ - 1)]);
  }

 private:
  struct Entry {
    uint32_t column;
    uint32_t size;  // Of a text, or else one of the two below.
    uint64_t word;  // A number's bits, or where in the block a text starts.
  };
  static constexpr uint32_t kInteger = UINT32_MAX;
  static constexpr uint32_t kReal = UINT32_MAX - 1;

  std::span<const Entry> entries() const { return {block_.get(), count_}; }
  Cell CellOf(const Entry& entry) const;

  // The entries by column, and then their texts, each with a NUL after it.
  std::shared_ptr<const Entry[]> block_;  // NOLINT(*-avoid-c-arrays)
  uint32_t count_ = 0;
  uint32_t size_ = 0;
};

}  // namespace datanotes
