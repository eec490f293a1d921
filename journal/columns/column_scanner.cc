#include "journal/columns/column_scanner.h"

#include <algorithm>
#include <compare>
#include <numeric>
#include <tuple>
#include <utility>
#include <variant>

namespace datanotes {
namespace {

using Test = ColumnTest::Test;

// The part of [lowest, end) that passes `test`, given where the operand's equals begin and end.
template <typename Place>
std::pair<Place, Place> Passing(Test test, Place lowest, Place equal, Place above, Place end) {
  switch (test) {
    case Test::kBelow:
      return {lowest, equal};
    case Test::kAtMost:
      return {lowest, above};
    case Test::kAtLeast:
      return {equal, end};
    case Test::kAbove:
      return {above, end};
    default:
      return {equal, above};
  }
}

// Without a branch, since a filter's outcome is hard to predict.
template <typename Predicate>
void KeepIf(std::vector<uint32_t>& rows, const Predicate& passes) {
  size_t kept = 0;
  for (const uint32_t row : rows) {
    rows[kept] = row;
    kept += passes(row) ? 1 : 0;
  }
  rows.resize(kept);
}

}  // namespace

void ColumnScanner::CodeSet::AddByValue(const Cell& operand) {
  const auto [equal, above] = column->EqualCodes(operand);
  const auto [first, end] = Passing(condition->test, 1U, equal, above, column->code_count());
  if (first < end) ranges.push_back({first, end});
}

void ColumnScanner::CodeSet::AddByRank(const Cell& operand) {
  const auto ranked = column->Ranked(*condition->rank);
  const int64_t rank = (*condition->rank)(std::get<std::string_view>(operand));
  const auto equal = std::lower_bound(ranked.begin(), ranked.end(), std::pair(rank, 0U));
  const auto above = std::upper_bound(equal, ranked.end(), std::pair(rank, UINT32_MAX));
  // Texts of a stray rank may lie on either side of one another.
  Test test = condition->test;
  if (IsStrayRank(rank) && test == Test::kBelow) test = Test::kAtMost;
  if (IsStrayRank(rank) && test == Test::kAbove) test = Test::kAtLeast;
  auto [first, end] = Passing(test, ranked.begin(), equal, above, ranked.end());
  for (; first != end; ++first) {
    if (!ranges.empty() && ranges.back().end == first->second) {
      ++ranges.back().end;
    } else {
      ranges.push_back({first->second, first->second + 1});
    }
  }
}

// A join tends to ask in the dictionary's order, so first look just after the last text.
void ColumnScanner::CodeSet::SeekText() {
  const Cell& text = condition->operands.front();
  const bool near = next != 0 && next < column->code_count();
  const auto order = near ? BinaryOrder(text, column->Decode(next)) : std::weak_ordering::greater;
  uint32_t first = next;
  if (std::is_eq(order)) {
    ++next;
  } else if (std::is_gt(order) || std::is_lteq(BinaryOrder(text, column->Decode(next - 1)))) {
    std::tie(first, next) = column->EqualCodes(text);
  }
  if (first < next) ranges.push_back({first, next});
  rows = first < next ? column->RowsWith(first, next).size() : 0;
}

void ColumnScanner::CodeSet::Resolve() {
  ranges.clear();
  if (condition->is_for_one_text()) return SeekText();
  if (condition->test == Test::kText) {
    rows = SIZE_MAX;  // Unknown, and dear to learn, so it goes last.
    return;
  }
  for (const Cell& operand : condition->operands) {
    if (condition->rank != nullptr && !IsNull(operand)) {
      AddByRank(operand);
    } else {
      AddByValue(operand);
    }
  }
  if (condition->numerals) {
    for (const uint32_t code : column->Numerals()) ranges.push_back({code, code + 1});
  }
  if (ranges.size() > 1) {
    std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return a.first < b.first; });
    size_t last = 0;
    for (const Range range : ranges) {
      if (range.first > ranges[last].end) ranges[++last] = range;
      ranges[last].end = std::max(ranges[last].end, range.end);
    }
    ranges.resize(last + 1);
  }
  rows = 0;
  for (const Range range : ranges) rows += column->RowsWith(range.first, range.end).size();
}

void ColumnScanner::CodeSet::Gather(std::vector<uint32_t>& out, uint32_t row_count) const {
  const bool one_code = ranges.size() == 1 && ranges[0].first + 1 == ranges[0].end;
  // Past this share of the rows, reading every code beats sorting the matches.
  constexpr uint32_t kSortedShare = 32;
  if (!one_code && rows > row_count / kSortedShare) {
    out.resize(row_count);
    std::iota(out.begin(), out.end(), 0);
    Narrow(out);
    return;
  }
  out.clear();
  for (const Range range : ranges) {
    const auto found = column->RowsWith(range.first, range.end);
    out.insert(out.end(), found.begin(), found.end());
  }
  if (!one_code) std::sort(out.begin(), out.end());
}

void ColumnScanner::CodeSet::Narrow(std::vector<uint32_t>& candidates) const {
  const CodedColumn& codes = *column;
  if (ranges.size() == 1) {
    const Range range = ranges.front();
    KeepIf(candidates,
           [&](uint32_t row) { return codes.code(row) - range.first < range.end - range.first; });
    return;
  }
  const auto passes = [&](uint32_t code) {
    if (condition->test == Test::kText) {
      const Cell value = codes.Decode(code);
      const auto* text = std::get_if<std::string_view>(&value);
      return text != nullptr && condition->accepts(*text);
    }
    const auto range = std::partition_point(ranges.begin(), ranges.end(),
                                            [&](Range other) { return other.end <= code; });
    return range != ranges.end() && range->first <= code;
  };
  if (candidates.size() + 1 < codes.code_count()) {
    KeepIf(candidates, [&](uint32_t row) { return passes(codes.code(row)); });
    return;
  }
  std::vector<uint8_t> passing(codes.code_count());
  for (uint32_t code = 0; code < passing.size(); ++code) passing[code] = passes(code) ? 1 : 0;
  KeepIf(candidates, [&](uint32_t row) { return passing[codes.code(row)] != 0; });
}

std::span<const uint32_t> ColumnScanner::Select(const ColumnGetter& column, uint32_t size,
                                                std::span<const ColumnTest> conditions) {
  if (size == 0 || conditions.empty()) {
    rows_.resize(size);
    std::iota(rows_.begin(), rows_.end(), 0);
    return rows_;
  }
  sets_.resize(conditions.size());
  for (size_t i = 0; i < conditions.size(); ++i) {
    sets_[i].condition = &conditions[i];
    sets_[i].column = &column(conditions[i].column);
    sets_[i].Resolve();
    if (sets_[i].rows == 0) return {};
  }
  if (sets_.size() == 1 && sets_[0].ranges.size() == 1) {
    const auto [first, end] = sets_[0].ranges[0];
    if (first + 1 == end) return sets_[0].column->RowsWith(first, end);
  }
  std::sort(sets_.begin(), sets_.end(),
            [](const CodeSet& a, const CodeSet& b) { return a.rows < b.rows; });
  sets_.front().Gather(rows_, size);
  for (size_t i = 1; i < sets_.size(); ++i) sets_[i].Narrow(rows_);
  return rows_;
}

}  // namespace datanotes
