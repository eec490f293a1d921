#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "journal/columns/coded_column.h"

namespace datanotes {

// A test of one column. Only kOneOf can pass NULL.
struct ColumnTest {
  enum class Test : uint8_t { kOneOf, kBelow, kAtMost, kAtLeast, kAbove, kText };

  size_t column = 0;
  Test test = Test::kOneOf;
  std::vector<Cell> operands;  // One, but for kOneOf.
  // If set, texts compare by it and not by their bytes. The operands are then texts.
  const Rank* rank = nullptr;
  bool numerals = false;  // Whatever text may be taken for a number passes too.
  std::function<bool(std::string_view)> accepts;  // For kText.

  // Whether just the rows pass that have the very bytes of the one operand.
  bool is_for_one_text() const {
    return test == Test::kOneOf && rank == nullptr && !numerals && operands.size() == 1 &&
           std::holds_alternative<std::string_view>(operands.front());
  }
};

// Filters rows by their coded columns. It keeps its buffers, since a join asks once a row.
class ColumnScanner {
 public:
  using ColumnGetter = std::function<const CodedColumn&(size_t column)>;

  // Those of `size` rows that pass every condition, ascending. Valid until the next call.
  std::span<const uint32_t> Select(const ColumnGetter& column, uint32_t size,
                                   std::span<const ColumnTest> conditions);

 private:
  // The codes of one column that pass one condition.
  struct CodeSet {
    struct Range {
      uint32_t first;
      uint32_t end;
    };
    const CodedColumn* column = nullptr;
    const ColumnTest* condition = nullptr;
    std::vector<Range> ranges;  // Ascending, and apart.
    size_t rows = 0;
    uint32_t next = 0;  // The first code above the last text that was sought, in whichever column.

    void Resolve();
    void SeekText();
    void AddByValue(const Cell& operand);
    void AddByRank(const Cell& operand);
    void Gather(std::vector<uint32_t>& out, uint32_t row_count) const;
    void Narrow(std::vector<uint32_t>& candidates) const;
  };

  std::vector<CodeSet> sets_;
  std::vector<uint32_t> rows_;
};

}  // namespace datanotes
