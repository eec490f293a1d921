#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/json.h"

namespace datanotes {

// A value as SQL sees it: NULL, INTEGER, REAL or TEXT. A Cell borrows its text, which is always
// followed by a NUL.
using Value = std::variant<std::monostate, int64_t, double, std::string>;
using Cell = std::variant<std::monostate, int64_t, double, std::string_view>;

inline bool IsNull(const Value& value) { return value.index() == 0; }
inline bool IsNull(const Cell& cell) { return cell.index() == 0; }
inline Cell Borrow(const Value& value) {
  return std::visit([](const auto& held) { return Cell(held); }, value);
}
Value Own(const Cell& cell);
inline Value TextUnlessEmpty(std::string_view text) {
  return text.empty() ? Value() : std::string(text);
}
// The text, or the number as we write it; "" for NULL.
std::string ToText(const Cell& cell);

// The nearest double, if it is a number.
std::optional<double> ToDouble(const Cell& cell);
// Exact, between an integer and a real too. Unordered unless both are numbers.
std::partial_ordering CompareNumbers(const Cell& a, const Cell& b);

enum class Type : uint8_t {
  kString,
  kInteger,
  kNumber,
  kBoolean,
  kDate,
  kDatetime,
  kEnum,
  kLink,
  kJson,
  kList,
};

std::string_view TypeName(Type type);
std::optional<Type> ParseType(std::string_view name);

// All that decides how an entry of a note reads as a value.
struct ValueType {
  Type type = Type::kString;
  Type items = Type::kString;       // Of a list.
  std::vector<std::string> values;  // Of an enum, or a list of them.
  std::string zone;                 // Of datetimes that are written without an offset; "" is UTC.
  bool splits = false;  // Of a list: a lone text is several items, between commas or blanks.

  // The type of the value, or of each item if it is a list.
  Type element() const { return type == Type::kList ? items : type; }
  bool operator==(const ValueType&) const = default;
};

// A value in its one canonical form, or NULL with the reason why it is not of its type.
struct Conversion {
  Value value;
  std::string fault;  // Quotes the value and says what is expected. Empty on success.
};

// What SQL gave for a column. Takes every form that a note may have; "" and "[]" are NULL.
Conversion ValueFromSql(const ValueType& type, const Cell& given);
// The same for a default, a filter's operand or any other JSON.
Conversion ValueFromJson(const ValueType& type, const Json& given);
// A canonical value as typed JSON: booleans are true or false, and lists are arrays.
Json ValueToJson(const ValueType& type, const Cell& value);
// The canonical items of a list; for any other type, the value alone. None for NULL.
std::vector<Value> ItemsOf(const ValueType& type, const Cell& value);

}  // namespace datanotes
