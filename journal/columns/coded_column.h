#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "journal/columns/arrays.h"
#include "journal/sqlite/collation.h"
#include "vault/note/value.h"

namespace datanotes {

// SQLite's order under the BINARY collation: NULL, numbers by value, then text by bytes.
std::weak_ordering BinaryOrder(const Cell& a, const Cell& b);

// Whether both are the very same text, which takes no reading of it.
inline bool IsSameMemory(const Cell& a, const Cell& b) {
  const auto* x = std::get_if<std::string_view>(&a);
  const auto* y = std::get_if<std::string_view>(&b);
  return x != nullptr && y != nullptr && x->data() == y->data() && x->size() == y->size();
}

// One column of many rows: a sorted dictionary of its distinct values, and each row's code in it.
// Code 0 is NULL. A column that is nearly all NULL is sparse: it has codes only for its other rows.
// Immutable and thread-safe; it borrows its bytes.
class CodedColumn {
 public:
  // The bytes of a column, before they have their place. It borrows the texts, which may be large.
  struct Encoding {
    std::string start;
    std::vector<std::string_view> texts;
    size_t text_bytes = 0;

    size_t most_bytes() const { return start.size() + text_bytes + 2 * kArrayAlignment; }
    void AppendTo(std::string& bytes) &&;
  };
  // A column that is kUnsorted holds only texts, is quicker to make and to scan, and has no Seek.
  enum class Order : bool { kSorted, kUnsorted };
  static Encoding Encode(size_t rows, const std::function<Cell(size_t)>& cell,
                         Order order = Order::kSorted);
  CodedColumn(ArrayReader& reader, size_t rows);

  uint32_t code(uint32_t row) const { return is_sparse() ? SparseCode(row) : codes_[row]; }
  uint32_t code_count() const { return static_cast<uint32_t>(words_.size() - 1); }

  Cell Decode(uint32_t code) const {
    const uint64_t word = words_[code];
    if (code >= first_text_) {
      return std::string_view(text_.data() + word, words_[code + 1] - word - 1);
    }
    if (code == 0) return {};
    if (kinds_[code] != kInteger) return std::bit_cast<double>(word);
    return std::bit_cast<int64_t>(word);
  }
  Cell cell(uint32_t row) const { return Decode(code(row)); }

  // An integer and a real may be equal, and then have two codes in a row.
  uint32_t FirstEqual(uint32_t code) const {
    return code < first_text_ && kinds_[code] == kRealAsBefore ? code - 1 : code;
  }
  // The first code whose value is not below `value` or, with `past`, is above it.
  uint32_t Seek(const Cell& value, bool past) const {
    const auto [first, end] = EqualCodes(value);
    return past ? end : first;
  }
  // The codes, from the first to past the last, whose value equals `value` or would.
  std::pair<uint32_t, uint32_t> EqualCodes(const Cell& value) const;
  // The rows whose code is in [first, end), by code and then by row.
  std::span<const uint32_t> RowsWith(uint32_t first, uint32_t end) const;
  // The text codes by rank. A column is only ever asked for one Rank.
  std::span<const std::pair<int64_t, uint32_t>> Ranked(const Rank& rank) const;
  // The codes of the texts that may be numerals, ascending.
  std::span<const uint32_t> Numerals() const;

 private:
  enum NumberKind : uint8_t { kInteger, kReal, kRealAsBefore };

  struct Inverse {
    std::once_flag built;
    std::vector<uint32_t> starts;  // In `rows`, for each code, and then the end.
    std::vector<uint32_t> rows;
  };

  bool is_sparse() const { return !runs_.empty(); }
  uint32_t SparseCode(uint32_t row) const;

  std::span<const uint32_t> codes_;
  // If it is sparse: where the codes of each run of 256 rows start, and then their end; and for
  // each code, its row's place in the run.
  std::span<const uint32_t> runs_;
  std::span<const uint8_t> places_;
  // For each code, a number's bits or where a text starts; then where the last text ends.
  std::span<const uint64_t> words_;
  std::span<const char> text_;
  std::span<const NumberKind> kinds_;  // For each code that is no text's.
  uint32_t first_text_ = 0;
  uint32_t rows_ = 0;

  // Built on first use.
  mutable Inverse of_all_;
  mutable Inverse of_values_;  // Of a sparse column, without its NULLs.
  mutable std::once_flag ranked_;
  mutable std::vector<std::pair<int64_t, uint32_t>> ranks_;
  mutable std::once_flag searched_;
  mutable std::vector<uint32_t> numerals_;
};

}  // namespace datanotes
