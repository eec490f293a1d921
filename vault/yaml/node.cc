#include "vault/yaml/node.h"

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "vault/yaml/lines.h"
#include "vault/yaml/writer.h"

namespace datanotes::yaml {
namespace {

// The number that `text` is to JSON, YAML 1.1 and YAML 1.2 alike, if no digit is lost; else null.
Json ExactNumber(std::string_view text) {
  const size_t first = text.starts_with('-') ? 1 : 0;
  size_t point = first;
  while (IsDigit(At(text, point))) ++point;
  if (point == first || (text[first] == '0' && point > first + 1)) return nullptr;
  if (point == text.size()) {
    const auto integer = ParseWhole<int64_t>(text);
    return integer && text != "-0" ? Json(*integer) : Json();
  }
  if (text[point] != '.' || !IsDigit(At(text, point + 1))) return nullptr;
  const auto real = ParseWhole<double>(text);
  const size_t exponent = std::min(text.find_first_of("eE"), text.size());
  if (!real || IsDigit(At(text, exponent + 1))) return nullptr;
  const size_t digits = text.find_last_not_of('0', exponent - 1) - first;
  if (digits <= std::numeric_limits<double>::digits10 || FloatText(*real) == text) return *real;
  return nullptr;
}

bool HasChildren(const Node& node) {
  return node.kind != Node::Kind::kScalar && !node.IsPlaceholder();
}

}  // namespace

bool Node::IsNull() const {
  const std::string_view text = scalar;
  return kind == Kind::kScalar && plain &&
         (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
}

const Node* Node::Find(std::string_view key) const {
  if (kind != Kind::kMap) return nullptr;
  for (size_t i = 0; i < children.size(); i += 2) {
    if (children[i].scalar == key) return &children[i + 1];
  }
  return nullptr;
}

std::string_view HashInPlaceOf(std::string_view text, const Node& node) {
  if (node.begin != node.end || !node.IsNull()) return {};
  const size_t at = SkipSpaces(text, node.end);
  if (At(text, at) != '#') return {};
  const std::string_view comment = text.substr(at, LineEnd(text, at) - at);
  return comment.size() > 1 && !IsSpace(comment[1]) && comment[1] != '#' ? comment : "";
}

Json TypedScalar(const Node& node) {
  if (!node.plain) return nullptr;
  const std::string_view text = node.scalar;
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  return ExactNumber(text);
}

Json ToJson(const Node& node) {
  if (node.IsNull()) return nullptr;
  if (!HasChildren(node)) {
    Json typed = TypedScalar(node);
    return typed.is_null() ? Json(node.scalar) : typed;
  }
  if (node.kind == Node::Kind::kList) {
    Json list = Json::array();
    for (const Node& item : node.children) list.push_back(ToJson(item));
    return list;
  }
  ObjectBuilder map(node.children.size() / 2);
  for (size_t i = 0; i < node.children.size(); i += 2) {
    map.Add(node.children[i].scalar, ToJson(node.children[i + 1]));
  }
  return map.Finish();
}

bool Alike(const Node& a, const Node& b) {
  return a.kind == b.kind && a.plain == b.plain && a.scalar == b.scalar &&
         std::equal(a.children.begin(), a.children.end(), b.children.begin(), b.children.end(),
                    Alike);
}

bool ReadsAs(const Node& node, const Json& value) {
  // Past SQLite's integers, a number reads as its digits.
  if (value.is_number_unsigned() && node.plain && node.scalar == Dump(value)) return true;
  if (!HasChildren(node)) return ToJson(node) == value;
  if (node.kind == Node::Kind::kList) {
    return value.is_array() && std::equal(node.children.begin(), node.children.end(), value.begin(),
                                          value.end(), ReadsAs);
  }
  if (!value.is_object() || value.size() * 2 != node.children.size()) return false;
  size_t at = 0;
  for (const auto& [key, held] : value.get_ref<const Json::object_t&>()) {
    if (node.children[at].scalar != key || !ReadsAs(node.children[at + 1], held)) return false;
    at += 2;
  }
  return true;
}

void AppendJson(std::string& out, const Node& node) {
  if (node.IsNull()) {
    out += "null";
  } else if (HasChildren(node)) {
    const bool map = node.kind == Node::Kind::kMap;
    out += map ? '{' : '[';
    for (size_t i = 0; i < node.children.size(); ++i) {
      if (i > 0) out += ',';
      if (map) {
        AppendJsonString(out, node.children[i++].scalar);
        out += ':';
      }
      AppendJson(out, node.children[i]);
    }
    out += map ? '}' : ']';
  } else if (const Json typed = TypedScalar(node); typed.is_boolean()) {
    out += typed.get<bool>() ? "true" : "false";
  } else if (typed.is_number()) {
    out += node.scalar;
  } else {
    AppendJsonString(out, node.scalar);
  }
}

void AppendJsonString(std::string& out, std::string_view text) {
  const bool has_escapes = std::any_of(text.begin(), text.end(), [](char c) {
    return static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\';
  });
  if (has_escapes) {
    out += Dump(text);
    return;
  }
  out += '"';
  out += text;
  out += '"';
}

}  // namespace datanotes::yaml
