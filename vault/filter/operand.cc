#include "vault/filter/operand.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "vault/note/dates.h"
#include "vault/note/links.h"

namespace datanotes {
namespace {

constexpr int64_t kMinuteMs = 60'000;
constexpr int64_t kDayMs = kMinuteMs * 60 * 24;

Value Converted(const Column& column, Type type, const Json& operand) {
  Conversion conversion = ValueFromJson({.type = type}, operand);
  if (!conversion.fault.empty()) {
    Fail(Code::kInvalid, "bad operand for column '{}': {}", column.name, conversion.fault);
  }
  return std::move(conversion.value);
}

// UTF-16 puts U+E000 to U+FFFF, whose first bytes are EE and EF, after all higher characters.
int Utf16Rank(char byte) {
  const int value = static_cast<unsigned char>(byte);
  return value == 0xEE || value == 0xEF ? value + 0x100 : value;
}

// The milliseconds of "", "+2w", "-7d", "-24h" or "+30m".
std::optional<int64_t> ParseShift(std::string_view shift) {
  if (shift.empty()) return 0;
  if (shift.size() < 3 || (shift.front() != '+' && shift.front() != '-')) return std::nullopt;
  const auto count = ParseWhole<uint16_t>(shift.substr(1, shift.size() - 2));
  if (!count) return std::nullopt;
  const int64_t signed_count = shift.front() == '-' ? -*count : *count;
  if (shift.back() == 'w') return signed_count * 7 * kDayMs;
  if (shift.back() == 'd') return signed_count * kDayMs;
  if (shift.back() == 'h') return signed_count * 60 * kMinuteMs;
  if (shift.back() == 'm') return signed_count * kMinuteMs;
  return std::nullopt;
}

std::string FillToken(const std::string& text, const std::string& zone) {
  if (text.find("{this.") != std::string::npos) {
    Fail(Code::kInvalid,
         "{} stands for the note in which a query is embedded, and SQL has no such note; put that "
         "condition in your own WHERE clause instead",
         text);
  }
  const bool today = text.starts_with("{today");
  if (!text.ends_with('}') || (!today && !text.starts_with("{now"))) return text;
  const std::string_view token = std::string_view(text).substr(0, text.size() - 1);
  const std::optional<int64_t> shift = ParseShift(token.substr(today ? 6 : 4));
  if (!shift ||
      (today && !token.ends_with("today") && !token.ends_with('d') && !token.ends_with('w'))) {
    return text;
  }
  if (!today) return FormatInstant(Now() + *shift);
  return AddDays(FormatDate(DatetimeIn(Now(), zone), "YYYY-MM-DD"), *shift / kDayMs);
}

}  // namespace

Cell Comparable(const Column& column, const Cell& item) {
  const auto* text = std::get_if<std::string_view>(&item);
  if (text == nullptr) return item;
  const Type type = column.type.element();
  if (type == Type::kLink) return LinkName(*text);
  if (type == Type::kDatetime) {
    if (const std::optional<Instant> instant = ParseInstant(*text, column.type.zone))
      return *instant;
  } else if (column.ordered) {
    const std::vector<std::string>& values = column.type.values;
    const auto found = std::find(values.begin(), values.end(), *text);
    if (found != values.end()) return int64_t{found - values.begin() + 1};
  }
  return item;
}

Value ComparableOperand(const Column& column, const Json& operand) {
  Type type = column.type.element();
  if (type == Type::kInteger && operand.is_number_float()) type = Type::kNumber;
  // A link may be given as a bare name, and a word that the enum lacks just equals nothing.
  if (type == Type::kLink || type == Type::kEnum) type = Type::kString;
  if (type == Type::kDatetime && operand.is_string()) {
    if (const auto instant = ParseInstant(operand.get<std::string>(), column.type.zone))
      return *instant;
  }
  const Value value = Converted(column, type, operand);
  return Own(Comparable(column, Borrow(value)));
}

std::partial_ordering CompareCells(const Cell& a, const Cell& b) {
  const auto* text_a = std::get_if<std::string_view>(&a);
  const auto* text_b = std::get_if<std::string_view>(&b);
  if (text_a != nullptr && text_b != nullptr) {
    return std::lexicographical_compare_three_way(
        text_a->begin(), text_a->end(), text_b->begin(), text_b->end(),
        [](char x, char y) { return Utf16Rank(x) <=> Utf16Rank(y); });
  }
  return CompareNumbers(a, b);
}

std::string FoldAccents(std::string_view text) {
  std::string folded = Fold(text);
  utf8proc_uint8_t* bare = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(folded.data()), std::ssize(folded),
                   &bare, static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STRIPMARK));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bare, std::free);
  if (size >= 0) folded.assign(reinterpret_cast<const char*>(bare), static_cast<size_t>(size));
  return folded;
}

Json FillTokens(const Json& operand, const std::string& zone) {
  if (operand.is_string()) return FillToken(operand.get<std::string>(), zone);
  if (!operand.is_array()) return operand;
  Json filled = Json::array();
  for (const Json& item : operand) filled.push_back(FillTokens(item, zone));
  return filled;
}

}  // namespace datanotes
