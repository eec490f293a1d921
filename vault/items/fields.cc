#include "vault/items/fields.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text.h"
#include "vault/items/field_value.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

constexpr std::string_view kSeparator = "::";

// Each '[' or '(' of the prose in `line`, with its match. One that is never closed is empty.
std::vector<Range> PairBrackets(const Content& content, Range line) {
  const std::string_view text = content.text().substr(0, line.end);
  std::vector<Range> pairs;
  std::array<std::vector<size_t>, 2> open;
  for (size_t at = line.begin; (at = text.find_first_of("[]()\\", at)) != std::string_view::npos;) {
    if (const size_t after = content.SkipOpaque(at); after > at) {
      at = after;
      continue;
    }
    const char c = text[at];
    std::vector<size_t>& alike = open.at(c == '[' || c == ']' ? 0 : 1);
    if (c == '\\') {
      ++at;
    } else if (c == '[' || c == '(') {
      alike.push_back(pairs.size());
      pairs.push_back({at, at});
    } else if (!alike.empty()) {
      pairs[alike.back()].end = at + 1;
      alike.pop_back();
    }
    ++at;
  }
  return pairs;
}

std::string_view WithoutEmphasis(std::string_view key) {
  while (key.size() > 2 && key.front() == key.back() && key.find_first_of("*_~=") == 0) {
    key = key.substr(1, key.size() - 2);
  }
  return key;
}

bool IsLineKey(std::string_view key) {
  for (std::string_view rest = key; !rest.empty();
       rest.remove_prefix(FirstCharacter(rest).size())) {
    const int32_t c = FirstCodePoint(rest);
    if (IsPunctuation(c) && c != '_' && c != '/' && c != '-') return false;
  }
  return !key.empty();
}

// A task is no field, since its box is no part of a key.
std::optional<InlineField> FindLineField(const Content& content, Range line) {
  std::string_view text = Trim(content.Text(line));
  if (text.starts_with("%%")) {
    text.remove_prefix(2);
    if (text.ends_with("%%")) text.remove_suffix(2);
    text = Trim(text);
  }
  const size_t separator = text.find(kSeparator);
  if (separator == std::string_view::npos) return std::nullopt;
  std::string_view key = text.substr(0, separator);
  key.remove_prefix(std::min(key.find_first_not_of(">#*~=-+ \t"), key.size()));
  key = WithoutEmphasis(key.substr(0, key.find_last_not_of("*~= \t") + 1));
  const Range whole = content.RangeOf(text);
  if (!IsLineKey(key) || content.ProseAt(whole.begin + separator) == nullptr) return std::nullopt;
  return InlineField{Notation::kLine, whole, content.RangeOf(key),
                     content.RangeOf(Trim(text.substr(separator + kSeparator.size())))};
}

void AddInlineField(const Content& content, const InlineField& written,
                    std::vector<NoteField>& fields) {
  for (InlineValue& item : ReadInlineValues(content.Text(written.value))) {
    fields.push_back({.key = content.Text(written.key),
                      .value = std::move(item.value),
                      .line = content.LineAt(written.whole.begin),
                      .written = written,
                      .range = content.RangeOf(item.written)});
  }
}

// The part of `block` that is on the line of `at`, without the marks of its quotes.
Range LineInBlock(const Content& content, const markdown::Block& block, size_t at) {
  const std::string_view text = content.Text({block.begin, block.end});
  at -= block.begin;
  const size_t begin = text.find_first_not_of(" \t>", text.find_last_of("\r\n", at) + 1);
  return {block.begin + begin, block.begin + yaml::LineEnd(text, at)};
}

}  // namespace

std::vector<InlineField> FindBracketedFields(const Content& content, Range line) {
  std::vector<InlineField> fields;
  if (content.Text(line).find(kSeparator) == std::string_view::npos) return fields;
  for (const Range& pair : PairBrackets(content, line)) {
    if (pair.end == pair.begin || (!fields.empty() && pair.begin < fields.back().whole.end))
      continue;
    const std::string_view inside = content.Text({pair.begin + 1, pair.end - 1});
    const size_t separator = inside.substr(0, inside.find_first_of("[]()")).find(kSeparator);
    if (separator == std::string_view::npos) continue;
    const std::string_view key = WithoutEmphasis(Trim(inside.substr(0, separator)));
    if (key.empty() || content.ProseAt(pair.begin + 1 + separator) == nullptr) continue;
    fields.push_back(
        {content.text()[pair.begin] == '[' ? Notation::kBrackets : Notation::kParentheses, pair,
         content.RangeOf(key),
         content.RangeOf(Trim(inside.substr(separator + kSeparator.size())))});
  }
  return fields;
}

std::vector<NoteField> FindFields(const Content& content) {
  std::vector<NoteField> fields;
  fields.reserve(content.note().properties.size());
  for (const Property& property : content.note().properties) {
    if (!property.fault.empty()) continue;
    const std::vector<PropertyPlace> places = PlacesIn(property);
    if (places.empty())
      fields.push_back({property.key, {}, property.line, {&property, &property.value}});
    for (const PropertyPlace& place : places) {
      fields.push_back({property.key, FieldValue(*place.node), place.line(), place});
    }
  }
  const std::string_view text = content.text();
  for (size_t at = content.body(); (at = text.find(kSeparator, at)) != std::string_view::npos;
       ++at) {
    const markdown::Block* block = content.ProseAt(at);
    if (block == nullptr) continue;
    const Range line = LineInBlock(content, *block, at);
    std::vector<InlineField> found = FindBracketedFields(content, line);
    if (found.empty() && block->kind != markdown::Block::Kind::kCell) {
      if (const auto field = FindLineField(content, line)) found.push_back(*field);
    }
    for (const InlineField& field : found) AddInlineField(content, field, fields);
    at = line.end;
  }
  return fields;
}

}  // namespace datanotes
