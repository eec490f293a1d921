#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "vault/note/value.h"

namespace datanotes {

// A row as patterns, generated columns, filters and rules read it, wherever its cells are kept.
class Row {
 public:
  virtual ~Row() = default;
  virtual std::string_view path() const = 0;
  // `column` is an index into the table's columns.
  virtual Cell cell(size_t column) const = 0;
};

// A row whose cells the caller holds.
class LooseRow final : public Row {
 public:
  LooseRow(std::string_view path, std::span<const Value> cells) : path_(path), cells_(cells) {}
  std::string_view path() const override { return path_; }
  Cell cell(size_t column) const override { return Borrow(cells_[column]); }

 private:
  std::string_view path_;
  std::span<const Value> cells_;
};

}  // namespace datanotes
