#include "vault/items/field_value.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <variant>

#include "base/json.h"
#include "base/text.h"
#include "vault/items/tags.h"
#include "vault/markdown/wikilink.h"
#include "vault/note/dates.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

// The size of the "text" that starts `text`, or 0.
size_t QuotedSize(std::string_view text) {
  if (!text.starts_with('"')) return 0;
  size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at < text.size() ? at + 1 : 0;
}

// The same for a quoted text, a link or an embed, any of which may hold commas.
size_t EnclosedSize(std::string_view text) {
  const size_t mark = text.starts_with('!') ? 1 : 0;
  const size_t link = WikilinkSize(text.substr(mark));
  return link > 0 ? mark + link : QuotedSize(text);
}

std::string Unquote(std::string_view quoted) {
  std::string text;
  for (size_t at = 1; at + 1 < quoted.size(); ++at) {
    if (quoted[at] == '\\' && (quoted[at + 1] == '"' || quoted[at + 1] == '\\')) ++at;
    text += quoted[at];
  }
  return text;
}

Value ValueOfInline(std::string_view written) {
  if (!written.empty() && QuotedSize(written) == written.size()) return Unquote(written);
  if (written == "~") return std::string(written);  // It is null only to YAML.
  return FieldValue({.scalar = std::string(written)});
}

// As in "6hr 4min".
bool IsDuration(std::string_view text) {
  constexpr auto kUnits = std::to_array<std::string_view>(
      {"year", "yr", "month", "mo", "week", "wk", "w", "day", "d", "hour", "hr", "h", "minute",
       "min", "m", "second", "sec", "s"});
  for (size_t at = 0; at < text.size(); at = yaml::SkipSpaces(text, at)) {
    if (!yaml::IsDigit(text[at])) return false;
    const size_t begin = std::min(text.find_first_not_of("0123456789. ", at), text.size());
    at = std::min(text.find_first_of("0123456789 ", begin), text.size());
    std::string_view unit = text.substr(begin, at - begin);
    if (unit.size() > 2 && unit.ends_with('s')) unit.remove_suffix(1);
    if (std::ranges::find(kUnits, unit) == kUnits.end()) return false;
  }
  return true;
}

bool MayBeListItem(const InlineValue& item) {
  const std::string_view text = item.written;
  if (text.empty()) return false;
  const auto* read = std::get_if<std::string>(&item.value);
  if (read == nullptr || *read == "true" || *read == "false") return true;
  if (text.starts_with('#')) return text.size() > 1 && TagSize(text.substr(1)) == text.size() - 1;
  return EnclosedSize(text) == text.size() || IsDuration(text) || CanonicalDate(text) ||
         CanonicalDate(std::string(text) + "-01");
}

// 1,500 is no list of two.
bool IsGroupedNumber(std::string_view text) {
  const std::string_view whole = text.substr(0, text.find('.'));
  const size_t first = whole.find(',');
  if (first > 4 || text.find_first_not_of("0123456789,.-") != std::string_view::npos) return false;
  for (size_t at = first; at < whole.size(); at += 4) {
    if (whole[at] != ',' || std::min(whole.find(',', at + 1), whole.size()) != at + 4) return false;
  }
  return true;
}

}  // namespace

Value FieldValue(const yaml::Node& node) {
  if (node.IsNull()) return {};
  if (node.kind != yaml::Node::Kind::kScalar && !node.IsPlaceholder()) {
    std::string json;
    yaml::AppendJson(json, node);
    return json;
  }
  const Json typed = yaml::TypedScalar(node);
  if (typed.is_number_integer()) return typed.get<int64_t>();
  if (typed.is_number()) return typed.get<double>();
  return typed.is_boolean() ? Dump(typed) : node.scalar;
}

std::vector<InlineValue> ReadInlineValues(std::string_view text) {
  std::vector<InlineValue> items;
  const bool may_be_list = text.find(',') != std::string_view::npos && !IsGroupedNumber(text);
  for (std::string_view rest = text; may_be_list;) {
    const size_t comma = rest.find(',', EnclosedSize(rest));
    const std::string_view written = Trim(rest.substr(0, comma));
    items.push_back({ValueOfInline(written), written});
    if (!MayBeListItem(items.back())) break;
    if (comma == std::string_view::npos || comma + 1 == rest.size()) return items;
    rest = Trim(rest.substr(comma + 1));
  }
  return {{ValueOfInline(text), text}};
}

}  // namespace datanotes
