#include "vault/note/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "vault/markdown/wikilink.h"
#include "vault/note/scalar.h"
#include "vault/yaml/node.h"
#include "vault/yaml/writer.h"

namespace datanotes {
namespace {

constexpr std::array<std::string_view, 10> kTypeNames{
    "string", "integer", "number", "boolean", "date", "datetime", "enum", "link", "json", "list"};

// A whole number is written without a point, as people do.
Json NumberToJson(double number) {
  constexpr double kExact = 0x1p53;
  if (std::trunc(number) == number && std::abs(number) < kExact)
    return static_cast<int64_t>(number);
  return number;
}

Json ScalarToJson(Type type, const Cell& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return *text;
  if (const auto* number = std::get_if<double>(&value)) return NumberToJson(*number);
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    return type == Type::kBoolean ? Json(*integer != 0) : Json(*integer);
  }
  return nullptr;
}

Conversion FromText(const ValueType& type, std::string_view text) {
  Value value = ReadScalar(type, text);
  if (IsNull(value)) return Mismatch(type, QuotedExcerpt(text));
  return {.value = std::move(value)};
}

// The overloads through which Convert sees YAML and JSON alike.

bool IsAbsent(const yaml::Node& node) { return node.IsNull(); }
bool IsAbsent(const Json& json) { return json.is_null(); }

bool IsEmptyText(const yaml::Node& node) {
  return node.kind == yaml::Node::Kind::kScalar && node.scalar.empty();
}
bool IsEmptyText(const Json& json) {
  return json.is_string() && json.get_ref<const std::string&>().empty();
}

std::optional<std::span<const yaml::Node>> AsList(const yaml::Node& node) {
  if (node.kind != yaml::Node::Kind::kList) return std::nullopt;
  return node.children;
}
std::optional<std::span<const Json>> AsList(const Json& json) {
  if (!json.is_array()) return std::nullopt;
  return json.get_ref<const Json::array_t&>();
}

Conversion ConvertElement(const ValueType& type, const yaml::Node& node) {
  if (node.IsPlaceholder()) {
    return {.fault = QuotedExcerpt(node.scalar) +
                     " is a template's placeholder; put a value in its place"};
  }
  if (type.element() == Type::kJson) return {.value = Dump(yaml::ToJson(node))};
  if (node.kind == yaml::Node::Kind::kScalar) return FromText(type, node.scalar);
  std::string shown;
  yaml::AppendJson(shown, node);
  return Mismatch(type, QuotedExcerpt(shown));
}

Conversion ConvertElement(const ValueType& type, const Json& json) {
  if (type.element() == Type::kJson) return {.value = Dump(json)};
  if (json.is_string()) return FromText(type, json.get_ref<const std::string&>());
  if (json.is_structured()) return Mismatch(type, QuotedExcerpt(Dump(json)));
  const bool as_written = !json.is_number_float() || type.element() == Type::kString;
  return FromText(type, Dump(as_written ? json : NumberToJson(json.get<double>())));
}

template <typename Tree>
Conversion ConvertItems(const ValueType& type, std::span<const Tree> items) {
  std::string json = "[";
  for (const Tree& item : items) {
    // A dash with nothing after it, as templates leave, is no item.
    if (type.items != Type::kJson &&
        (IsAbsent(item) || (IsEmptyText(item) && type.items != Type::kString)))
      continue;
    Conversion converted = ConvertElement(type, item);
    if (!converted.fault.empty()) return {.fault = "the item " + converted.fault};
    if (json.size() > 1) json += ',';
    const auto* text = std::get_if<std::string>(&converted.value);
    if (text == nullptr) {
      json += Dump(ScalarToJson(type.items, Borrow(converted.value)));
    } else if (type.items == Type::kJson) {
      json += *text;
    } else {
      yaml::AppendJsonString(json, *text);
    }
  }
  if (json.size() == 1) return {};
  json += ']';
  return {.value = std::move(json)};
}

// As in `tags: moss, fern`. A link may hold both commas and blanks.
std::optional<Json> SplitTags(const Value& lone) {
  constexpr std::string_view kBetween = ", \t\r\n";
  const auto* text = std::get_if<std::string>(&lone);
  if (text == nullptr || text->find("[[") != std::string::npos) return std::nullopt;
  Json items = Json::array();
  for (size_t at = 0; (at = text->find_first_not_of(kBetween, at)) != std::string::npos;) {
    const size_t end = text->find_first_of(kBetween, at);
    items.push_back(text->substr(at, end - at));
    at = end;
  }
  return items;
}

template <typename Tree>
Conversion Convert(const ValueType& type, const Tree& tree) {
  const auto list = AsList(tree);
  if (IsAbsent(tree) || IsEmptyText(tree) || (list && list->empty())) return {};
  if (type.type != Type::kList) return ConvertElement(type, tree);
  if (const auto tags =
          type.splits && !list ? SplitTags(ConvertElement(type, tree).value) : std::nullopt) {
    return ConvertItems(type, *AsList(*tags));
  }
  return ConvertItems(type, list.value_or(std::span(&tree, 1)));
}

// Whether text for a list or json column is meant as JSON, and not as a lone value.
bool IsMeantAsJson(const ValueType& type, std::string_view text) {
  text = Trim(text);
  const bool lone_link = ParseWikilink(text) && !text.starts_with("[[\"");
  if (type.element() != Type::kJson) {
    return !lone_link && text.starts_with('[') && (text.ends_with(']') || text.starts_with("[\""));
  }
  return Json::accept(text) || (!lone_link && text.find_first_of("[{\"") == 0);
}

Conversion FromSqlText(const ValueType& type, std::string_view text) {
  if (text.empty()) return {};
  if (FindInvalidUtf8(text) != std::string_view::npos) {
    return {.fault = "the value is not UTF-8 text; convert it to UTF-8"};
  }
  if (type.type != Type::kList && type.type != Type::kJson) {
    return text == "[]" && type.type != Type::kString ? Conversion() : FromText(type, text);
  }
  if (!IsMeantAsJson(type, text)) return Convert(type, Json(text));
  try {
    return Convert(type, ParseJson(text, QuotedExcerpt(text)));
  } catch (const Error& error) {
    return {.fault = error.what()};
  }
}

}  // namespace

Value Own(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return std::string(*text);
  if (const auto* number = std::get_if<double>(&cell)) return *number;
  if (const auto* integer = std::get_if<int64_t>(&cell)) return *integer;
  return {};
}

Value JsonField(const Json& object, const std::string& key) {
  const auto field = object.find(key);
  if (field == object.end() || field->is_null()) return {};
  if (field->is_string()) return field->get<std::string>();
  if (field->is_boolean()) return int64_t{field->get<bool>() ? 1 : 0};
  if (field->is_number_integer()) return field->get<int64_t>();
  return Dump(*field);
}

std::string ToText(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return std::string(*text);
  return IsNull(cell) ? "" : yaml::WriteInline(ScalarToJson(Type::kNumber, cell), {});
}

std::optional<double> ToDouble(const Cell& cell) {
  if (const auto* integer = std::get_if<int64_t>(&cell)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&cell)) return *real;
  return std::nullopt;
}

std::partial_ordering CompareNumbers(const Cell& a, const Cell& b) {
  const auto* integer_a = std::get_if<int64_t>(&a);
  const auto* integer_b = std::get_if<int64_t>(&b);
  if (integer_a != nullptr && integer_b != nullptr) return *integer_a <=> *integer_b;
  const auto x = ToDouble(a);
  const auto y = ToDouble(b);
  if (!x || !y) return std::partial_ordering::unordered;
  if (*x != *y || a.index() == b.index()) return *x <=> *y;
  // Rounding keeps the order, but may have made them equal. The real is then a whole number.
  if (*x < 0x1p63) {
    const auto whole = static_cast<int64_t>(*x);
    return integer_a != nullptr ? *integer_a <=> whole : whole <=> *integer_b;
  }
  return integer_a != nullptr ? std::partial_ordering::less : std::partial_ordering::greater;
}

std::string_view TypeName(Type type) { return kTypeNames.at(static_cast<size_t>(type)); }

std::optional<Type> ParseType(std::string_view name) {
  const auto* found = std::find(kTypeNames.begin(), kTypeNames.end(), name);
  if (found == kTypeNames.end()) return std::nullopt;
  return static_cast<Type>(found - kTypeNames.begin());
}

Conversion ValueFromYaml(const ValueType& type, const yaml::Node& node) {
  return Convert(type, node);
}

Conversion ValueFromJson(const ValueType& type, const Json& given) { return Convert(type, given); }

Conversion ValueFromSql(const ValueType& type, const Cell& given) {
  if (const auto* text = std::get_if<std::string_view>(&given)) return FromSqlText(type, *text);
  const auto* number = std::get_if<double>(&given);
  if (number == nullptr) return Convert(type, ScalarToJson(Type::kInteger, given));
  if (!std::isfinite(*number)) return Mismatch(type, fmt::format("{}", *number));
  return Convert(type, Json(*number));
}

Json ValueToJson(const ValueType& type, const Cell& value) {
  const auto* text = std::get_if<std::string_view>(&value);
  if (text != nullptr && (type.type == Type::kList || type.type == Type::kJson)) {
    return ParseJson(*text, "a value");
  }
  return ScalarToJson(type.type, value);
}

std::vector<Value> ItemsOf(const ValueType& type, const Cell& value) {
  if (IsNull(value)) return {};
  if (type.type != Type::kList) return {Own(value)};
  std::vector<Value> items;
  for (const Json& item : ValueToJson(type, value))
    items.push_back(ConvertElement(type, item).value);
  return items;
}

}  // namespace datanotes
