#include "vault/items/tags.h"

#include <algorithm>
#include <cstdint>
#include <iterator>

#include "base/text.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

bool IsInTag(int32_t c) {
  if (c < 0x80) return c == '_' || c == '-' || c == '/' || (c > ' ' && !IsPunctuation(c));
  return !IsWhiteSpace(c) && (c < 0x2000 || c > 0x206F) && (c < 0x2E00 || c > 0x2E7F);
}

// A tag starts a word, though that may be emphasised or in a comment, as in **#moss**.
bool StartsWord(std::string_view text, const markdown::Block& block, size_t at) {
  std::string_view before = text.substr(block.begin, at - block.begin);
  before = before.substr(0, before.find_last_not_of("*~=%") + 1);
  if (before.empty()) return true;
  if (before.ends_with('>')) {
    return yaml::IsBreak(yaml::At(before, before.find_last_not_of(" \t>")));
  }
  return IsWhiteSpace(FirstCodePoint(before.substr(CutUtf8(before, before.size() - 1).size())));
}

// As in `tags: moss, #fern`. A link is no tag, and nor is a template's placeholder.
void AddPropertyTags(const PropertyPlace& place, std::vector<Tag>& tags) {
  constexpr std::string_view kBetween = ", \t\r\n";
  const std::string_view text = place.node->scalar;
  const auto has = [&](std::string_view mark) { return text.find(mark) != std::string_view::npos; };
  if (place.node->IsNull() || has("[[") || has("{{") || has("<%")) return;
  for (size_t at = 0; (at = text.find_first_not_of(kBetween, at)) != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_of(kBetween, at), text.size());
    if (text[at] == '#') ++at;
    const std::string_view name = text.substr(at, end - at);
    if (IsInTag(FirstCodePoint(name)))
      tags.push_back({Lower(name), place.line(), place, {at, end}});
    at = end;
  }
}

// Most front matters need not be parsed.
bool MayHaveTagsKey(std::string_view front) {
  const auto same_letter = [](char c, char lower) { return (c | ' ') == lower; };
  constexpr std::string_view kKey = "tag";
  return std::search(front.begin(), front.end(), kKey.begin(), kKey.end(), same_letter) !=
         front.end();
}

}  // namespace

bool IsTagsKey(std::string_view key) { return SameName(key, "tags") || SameName(key, "tag"); }

size_t TagSize(std::string_view text) {
  size_t size = 0;
  while (IsInTag(FirstCodePoint(text.substr(size))))
    size += FirstCharacter(text.substr(size)).size();
  return std::ranges::all_of(text.substr(0, size), yaml::IsDigit) ? 0 : size;
}

std::vector<Tag> FindTags(const Content& content, Range part) {
  const std::string_view text = content.text().substr(0, part.end);
  std::vector<Tag> tags;
  for (size_t at = part.begin; (at = text.find('#', at)) != std::string_view::npos; ++at) {
    // This spares most notes whose only '#' are in URLs and links from being read.
    if (at > 0 && IsAscii(text.substr(at - 1, 1)) && IsInTag(text[at - 1])) continue;
    const size_t size = TagSize(text.substr(at + 1));
    const markdown::Block* block = size > 0 ? content.ProseAt(at) : nullptr;
    if (block == nullptr || !StartsWord(text, *block, at)) continue;
    tags.push_back(
        {Lower(text.substr(at + 1, size)), content.LineAt(at), {}, {at + 1, at + 1 + size}});
  }
  return tags;
}

std::vector<Tag> FindTags(const Content& content) {
  std::vector<Tag> tags;
  if (MayHaveTagsKey(content.text().substr(0, content.body()))) {
    for (const Property& property : content.note().properties) {
      if (!IsTagsKey(property.key)) continue;
      for (const PropertyPlace& place : PlacesIn(property)) AddPropertyTags(place, tags);
    }
  }
  std::ranges::move(FindTags(content, {content.body(), content.text().size()}),
                    std::back_inserter(tags));
  return tags;
}

}  // namespace datanotes
