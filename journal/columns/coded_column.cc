#include "journal/columns/coded_column.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.h"

namespace datanotes {
namespace {

constexpr size_t kRunRows = 256;

size_t CountRuns(size_t rows) { return (rows + kRunRows - 1) / kRunRows; }

// Appends each row's code or, if few rows have a value, those rows and their codes.
void PutCodes(std::string& bytes, std::vector<uint32_t> codes) {
  constexpr size_t kSparseShare = 16;
  const size_t rows = codes.size();
  std::vector<uint32_t> runs;
  std::vector<uint8_t> places;
  if ((rows - std::ranges::count(codes, 0U)) * kSparseShare < rows) {
    for (size_t row = 0; row < rows; ++row) {
      if (row % kRunRows == 0) runs.push_back(static_cast<uint32_t>(places.size()));
      if (codes[row] != 0) places.push_back(static_cast<uint8_t>(row % kRunRows));
    }
    runs.push_back(static_cast<uint32_t>(places.size()));
    std::erase(codes, 0U);
  }
  PutArray<uint32_t>(bytes, codes);
  PutArray<uint32_t>(bytes, runs);
  PutArray<uint8_t>(bytes, places);
}

uint64_t BitsOf(const Cell& number) {
  const auto* real = std::get_if<double>(&number);
  return real != nullptr ? std::bit_cast<uint64_t>(*real)
                         : std::bit_cast<uint64_t>(std::get<int64_t>(number));
}

uint64_t HashCell(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return Digest(*text);
  const uint64_t bits = BitsOf(cell);
  return Digest({reinterpret_cast<const char*>(&bits), sizeof bits});
}

// Numbers the distinct cells from 1 as they first appear, and gives them in that order after NULL.
std::vector<Cell> NumberCells(std::span<uint32_t> codes, const std::function<Cell(size_t)>& cell) {
  std::vector<Cell> distinct(1);
  // The hash tells most other values from this one without a look at memory far away.
  struct Entry {
    uint32_t hash;
    uint32_t number;
  };
  std::vector<Entry> table(std::bit_ceil(codes.size() * 3 / 2 + 1));
  Cell last;
  for (size_t row = 0; row < codes.size(); ++row) {
    const Cell value = cell(row);
    if (IsSameMemory(std::exchange(last, value), value)) {
      codes[row] = codes[row - 1];
      continue;
    }
    if (IsNull(value)) continue;
    const auto hash = static_cast<uint32_t>(HashCell(value));
    size_t place = hash & (table.size() - 1);
    while (table[place].number != 0 &&
           (table[place].hash != hash || distinct[table[place].number] != value)) {
      place = (place + 1) & (table.size() - 1);
    }
    if (table[place].number == 0) {
      table[place] = {hash, static_cast<uint32_t>(distinct.size())};
      distinct.push_back(value);
    }
    codes[row] = table[place].number;
  }
  return distinct;
}

// The places of `cells`, in their order.
std::vector<uint32_t> SortedOrder(std::span<const Cell> cells) {
  // A text's first bytes settle most comparisons without a look at memory far away.
  struct Item {
    uint64_t prefix;
    uint32_t place;
  };
  std::vector<Item> items(cells.size());
  for (uint32_t i = 0; i < cells.size(); ++i) {
    const auto* text = std::get_if<std::string_view>(&cells[i]);
    items[i].place = i;
    for (size_t at = 0; text != nullptr && at < sizeof(uint64_t); ++at) {
      items[i].prefix =
          items[i].prefix << 8U | (at < text->size() ? static_cast<uint8_t>((*text)[at]) : 0U);
    }
  }
  const auto before = [&](const Item& a, const Item& b) {
    if (a.prefix != b.prefix) return a.prefix < b.prefix;
    const auto order = BinaryOrder(cells[a.place], cells[b.place]);
    return std::is_eq(order) ? cells[a.place].index() < cells[b.place].index() : std::is_lt(order);
  };
  if (!std::is_sorted(items.begin(), items.end(), before)) {
    std::stable_sort(items.begin(), items.end(), before);
  }
  std::vector<uint32_t> order(items.size());
  for (size_t i = 0; i < items.size(); ++i) order[i] = items[i].place;
  return order;
}

}  // namespace

std::weak_ordering BinaryOrder(const Cell& a, const Cell& b) {
  const auto* a_text = std::get_if<std::string_view>(&a);
  const auto* b_text = std::get_if<std::string_view>(&b);
  if (a_text != nullptr && b_text != nullptr) return *a_text <=> *b_text;
  if (a_text != nullptr || b_text != nullptr || IsNull(a) || IsNull(b)) {
    return a.index() <=> b.index();
  }
  const auto order = CompareNumbers(a, b);
  if (std::is_eq(order)) return std::weak_ordering::equivalent;
  return std::is_lt(order) ? std::weak_ordering::less : std::weak_ordering::greater;
}

CodedColumn::Encoding CodedColumn::Encode(size_t rows, const std::function<Cell(size_t)>& cell,
                                          Order order) {
  std::vector<uint32_t> codes(rows);
  const std::vector<Cell> distinct = NumberCells(codes, cell);
  std::vector<uint32_t> places(distinct.size());
  std::iota(places.begin(), places.end(), 0);
  if (order == Order::kSorted) places = SortedOrder(distinct);

  std::vector<NumberKind> kinds(1);
  std::vector<uint32_t> final_code(distinct.size());
  std::vector<uint64_t> words(1);
  words.reserve(distinct.size() + 1);
  Encoding encoding;
  auto& [bytes, texts, text_bytes] = encoding;
  texts.reserve(distinct.size());
  for (uint32_t code = 1; code < places.size(); ++code) {
    final_code[places[code]] = code;
    const Cell& value = distinct[places[code]];
    if (const auto* chars = std::get_if<std::string_view>(&value)) {
      words.push_back(std::exchange(text_bytes, text_bytes + chars->size() + 1));
      texts.push_back(*chars);
    } else {
      words.push_back(BitsOf(value));
      const NumberKind real =
          std::is_eq(BinaryOrder(distinct[places[code - 1]], value)) ? kRealAsBefore : kReal;
      kinds.push_back(std::holds_alternative<double>(value) ? real : kInteger);
    }
  }
  words.push_back(text_bytes);
  for (uint32_t& code : codes) code = final_code[code];

  PutCodes(bytes, std::move(codes));
  PutArray<NumberKind>(bytes, kinds);
  PutArray<uint64_t>(bytes, words);
  return encoding;
}

void CodedColumn::Encoding::AppendTo(std::string& bytes) && {
  bytes += std::exchange(start, {});
  PutRoomFor<char>(bytes, text_bytes, [&](char* next) {
    for (size_t i = 0; i < texts.size(); ++i) {
      constexpr size_t kAhead = 16;  // They lie all over the heap.
      if (i + kAhead < texts.size()) __builtin_prefetch(texts[i + kAhead].data());
      next += texts[i].copy(next, texts[i].size()) + 1;
    }
  });
  texts = std::vector<std::string_view>();
}

CodedColumn::CodedColumn(ArrayReader& reader, size_t rows) : rows_(static_cast<uint32_t>(rows)) {
  codes_ = reader.Array<uint32_t>();
  runs_ = reader.Array<uint32_t>();
  places_ = reader.Array<uint8_t>();
  kinds_ = reader.Array<NumberKind>();
  first_text_ = static_cast<uint32_t>(kinds_.size());
  words_ = reader.Array<uint64_t>();
  text_ = reader.Array<char>();

  RequireIntact(codes_.size() == (is_sparse() ? places_.size() : rows));
  RequireIntact(!is_sparse() || (runs_.size() == CountRuns(rows) + 1 &&
                                 std::ranges::is_sorted(runs_) && runs_.back() == places_.size()));
  RequireIntact(first_text_ >= 1 && first_text_ < words_.size() && kinds_.front() == kInteger);
  uint32_t highest = 0;
  for (const uint32_t code : codes_) highest = std::max(highest, code);
  RequireIntact(highest < code_count() && words_.back() == text_.size());
  const auto offsets = words_.subspan(first_text_);
  RequireIntact(std::adjacent_find(offsets.begin(), offsets.end(), std::greater_equal()) ==
                offsets.end());
  RequireIntact(text_.empty() || text_.back() == '\0');
}

uint32_t CodedColumn::SparseCode(uint32_t row) const {
  const auto end = places_.begin() + runs_[row / kRunRows + 1];
  const auto found = std::lower_bound(places_.begin() + runs_[row / kRunRows], end, row % kRunRows);
  return found != end && *found == row % kRunRows ? codes_[found - places_.begin()] : 0;
}

std::pair<uint32_t, uint32_t> CodedColumn::EqualCodes(const Cell& value) const {
  uint32_t low = 0;
  uint32_t high = code_count();
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    const auto order = BinaryOrder(Decode(middle), value);
    if (std::is_eq(order)) {
      return {FirstEqual(middle), FirstEqual(middle + 1) == middle ? middle + 2 : middle + 1};
    }
    if (std::is_lt(order)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return {low, low};
}

std::span<const uint32_t> CodedColumn::RowsWith(uint32_t first, uint32_t end) const {
  const bool with_nulls = first == 0 || !is_sparse();
  Inverse& inverse = with_nulls ? of_all_ : of_values_;
  std::vector<uint32_t>& starts = inverse.starts;
  std::call_once(inverse.built, [&] {
    starts.assign(code_count() + 1, 0);
    for (uint32_t row = 0; row < rows_; ++row) ++starts[code(row)];
    if (!with_nulls) starts[0] = 0;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    inverse.rows.resize(starts.back());
    for (uint32_t row = rows_; row-- > 0;) {
      if (const uint32_t its = code(row); with_nulls || its != 0) inverse.rows[--starts[its]] = row;
    }
  });
  return std::span(inverse.rows).subspan(starts[first], starts[end] - starts[first]);
}

std::span<const std::pair<int64_t, uint32_t>> CodedColumn::Ranked(const Rank& rank) const {
  std::call_once(ranked_, [&] {
    ranks_.clear();
    for (uint32_t code = first_text_; code < code_count(); ++code) {
      ranks_.emplace_back(rank(std::get<std::string_view>(Decode(code))), code);
    }
    std::sort(ranks_.begin(), ranks_.end());
  });
  return ranks_;
}

std::span<const uint32_t> CodedColumn::Numerals() const {
  std::call_once(searched_, [&] {
    numerals_.clear();
    for (uint32_t code = first_text_; code < code_count(); ++code) {
      if (MayBeNumeral(std::get<std::string_view>(Decode(code)))) numerals_.push_back(code);
    }
  });
  return numerals_;
}

}  // namespace datanotes
