#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace datanotes {

// A value as SQL sees it: NULL, INTEGER, REAL or TEXT. A Cell borrows its text, which is always
// followed by a NUL.
using Value = std::variant<std::monostate, int64_t, double, std::string>;
using Cell = std::variant<std::monostate, int64_t, double, std::string_view>;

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

}  // namespace datanotes
