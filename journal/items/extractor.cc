#include "journal/items/extractor.h"

#include <algorithm>
#include <variant>

namespace datanotes {
namespace {

constexpr unsigned kOffsetBits = 32;

}  // namespace

Cell ExcerptAt(markdown::Range range) {
  return static_cast<int64_t>(uint64_t{range.begin} << kOffsetBits | (range.end - range.begin));
}

std::string_view ExcerptOf(std::string_view text, const Cell& place) {
  const auto bits = static_cast<uint64_t>(std::get<int64_t>(place));
  return text.substr(bits >> kOffsetBits, static_cast<uint32_t>(bits));
}

size_t Extractor::FoldedColumn() const {
  const auto folds = [](const ItemColumn& column) { return column.comparison.collation.folds; };
  return static_cast<size_t>(std::ranges::find_if(columns, folds) - columns.begin());
}

}  // namespace datanotes
