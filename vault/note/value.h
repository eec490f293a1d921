#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/json.h"
#include "vault/note/types.h"
#include "vault/yaml/node.h"

namespace datanotes {

inline bool IsNull(const Value& value) { return value.index() == 0; }
inline bool IsNull(const Cell& cell) { return cell.index() == 0; }
inline Cell Borrow(const Value& value) {
  return std::visit([](const auto& held) { return Cell(held); }, value);
}
Value Own(const Cell& cell);
inline Value TextUnlessEmpty(std::string_view text) {
  return text.empty() ? Value() : std::string(text);
}
// A field of a JSON object. Lists and objects become JSON text, and a missing field NULL.
Value JsonField(const Json& object, const std::string& key);
// The text, or the number as we write it; "" for NULL.
std::string ToText(const Cell& cell);

// The nearest double, if it is a number.
std::optional<double> ToDouble(const Cell& cell);
// Exact, between an integer and a real too. Unordered unless both are numbers.
std::partial_ordering CompareNumbers(const Cell& a, const Cell& b);

std::string_view TypeName(Type type);
std::optional<Type> ParseType(std::string_view name);

// What SQL gave for a column. Takes every form that a note may have; "" and "[]" are NULL.
Conversion ValueFromSql(const ValueType& type, const Cell& given);
// An entry as a value of `type`.
Conversion ValueFromYaml(const ValueType& type, const yaml::Node& node);
// The same for a default, a filter's operand or any other JSON.
Conversion ValueFromJson(const ValueType& type, const Json& given);
// A canonical value as typed JSON: booleans are true or false, and lists are arrays.
Json ValueToJson(const ValueType& type, const Cell& value);
// The canonical items of a list; for any other type, the value alone. None for NULL.
std::vector<Value> ItemsOf(const ValueType& type, const Cell& value);

}  // namespace datanotes
