#include "vault/note/scalar.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "base/text.h"
#include "vault/markdown/wikilink.h"
#include "vault/note/dates.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

template <typename Number, typename... Base>
std::optional<Number> ParseSigned(std::string_view text, Base... base) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return ParseWhole<Number>(text, base...);
}

// 0x1F and 0o17 are numbers to YAML 1.2.
std::optional<int64_t> ReadInBase(std::string_view text) {
  if (text.size() < 3 || text[2] == '-' || text[2] == '+') return std::nullopt;
  if (text.starts_with("0x")) return ParseSigned<int64_t>(text.substr(2), 16);
  if (text.starts_with("0o")) return ParseSigned<int64_t>(text.substr(2), 8);
  return std::nullopt;
}

std::optional<double> ReadNumber(std::string_view text) {
  if (const auto integer = ReadInBase(text)) return static_cast<double>(*integer);
  const auto number = ParseSigned<double>(text);
  if (!number || !std::isfinite(*number)) return std::nullopt;
  // -0.0 equals 0.0, and a column's dictionary may hold a value only once.
  return *number == 0 ? 0.0 : *number;
}

std::optional<int64_t> ReadInteger(std::string_view text) {
  if (const auto integer = ParseSigned<int64_t>(text)) return integer;
  if (const auto integer = ReadInBase(text)) return integer;
  if (const size_t last = text.find_last_not_of('0'); yaml::At(text, last) == '.') {
    return ParseSigned<int64_t>(text.substr(0, last));
  }
  // Past this, a double no longer shows whether the written number is whole.
  constexpr double kExact = 0x1p53;
  const auto number =
      text.find_first_of("eE") == std::string_view::npos ? std::nullopt : ReadNumber(text);
  if (!number || std::trunc(*number) != *number || std::abs(*number) >= kExact) return std::nullopt;
  return static_cast<int64_t>(*number);
}

std::optional<int64_t> ReadBoolean(std::string_view text) {
  const std::string word = Fold(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return 1;
  if (word == "false" || word == "no" || word == "off" || word == "0") return 0;
  return std::nullopt;
}

std::optional<std::string> ReadEnum(std::span<const std::string> values, std::string_view text) {
  if (std::find(values.begin(), values.end(), text) != values.end()) return std::string(text);
  text = TrimUnseen(text);
  const auto alike = [&](const std::string& value) { return SameName(value, text); };
  const auto found = std::find_if(values.begin(), values.end(), alike);
  if (found == values.end() || std::any_of(found + 1, values.end(), alike)) return std::nullopt;
  return *found;
}

std::optional<std::string> ReadLink(std::string_view text) {
  const auto link = ParseWikilink(text);
  if (!link || link->target.empty()) return std::nullopt;
  return std::string(text);
}

template <typename Held>
Value OrNull(std::optional<Held> held) {
  return held ? Value(std::move(*held)) : Value();
}

std::string Expectation(const ValueType& type) {
  constexpr size_t kListed = 20;
  switch (type.element()) {
    case Type::kInteger:
      return "an integer; write a whole number of at most 64 bits, such as 42";
    case Type::kNumber:
      return "a number; write a finite one with a point for decimals and no separators, such as "
             "1500.5";
    case Type::kBoolean:
      return "a boolean; write true or false";
    case Type::kDate:
      return "a date; write a real day with the year first, as YYYY-MM-DD";
    case Type::kDatetime:
      return "a datetime; write a real day and time as YYYY-MM-DDTHH:MM, with seconds and an "
             "offset if you like";
    case Type::kEnum:
      return fmt::format(
          "one of the enum's values; write one of: {}{}",
          fmt::join(std::span(type.values).first(std::min(kListed, type.values.size())), ", "),
          type.values.size() > kListed ? ", …" : "");
    case Type::kLink:
      return "a link; write it as \"[[name]]\"";
    case Type::kJson:
      return "JSON; write a value, a list or a map";
    default:
      return "a string; write one piece of text, in double quotes if it has brackets";
  }
}

}  // namespace

Value ReadScalar(const ValueType& type, std::string_view text) {
  switch (type.element()) {
    case Type::kInteger:
      return OrNull(ReadInteger(TrimUnseen(text)));
    case Type::kNumber:
      return OrNull(ReadNumber(TrimUnseen(text)));
    case Type::kBoolean:
      return OrNull(ReadBoolean(TrimUnseen(text)));
    case Type::kDate:
      return OrNull(CanonicalDate(TrimUnseen(text)));
    case Type::kDatetime:
      return OrNull(CanonicalDatetime(TrimUnseen(text)));
    case Type::kEnum:
      return OrNull(ReadEnum(type.values, text));
    case Type::kLink:
      return OrNull(ReadLink(Trim(text)));
    default:
      return std::string(text);
  }
}

Conversion Mismatch(const ValueType& type, std::string_view found) {
  return {.fault = fmt::format("{} is not {}", found, Expectation(type))};
}

std::string QuotedExcerpt(std::string_view text) {
  const std::string_view shown = CutUtf8(text.substr(0, text.find('\0')), 80);
  return fmt::format("'{}{}'", shown, shown.size() < text.size() ? "…" : "");
}

}  // namespace datanotes
