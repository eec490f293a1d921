#include "vault/note/front_matter.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/decode.h"
#include "base/limits.h"
#include "base/text.h"
#include "vault/markdown/wikilink.h"
#include "vault/yaml/lines.h"
#include "vault/yaml/reader.h"

namespace datanotes {
namespace {

using yaml::At;
using yaml::LineEnd;
using yaml::NextLine;
using yaml::Node;
using yaml::SkipSpaces;

// libyaml lets a quote that is left open run on through the entries below it.
bool SwallowsEntries(std::string_view yaml, const Node& map) {
  for (size_t i = 1; i < map.children.size() && !map.flow; i += 2) {
    const Node& value = map.children[i];
    if (value.plain) continue;
    const size_t column = yaml::ColumnOf(yaml, map.begin);
    for (size_t at = NextLine(yaml, value.begin); at < value.end; at = NextLine(yaml, at)) {
      const size_t first = SkipSpaces(yaml, at);
      if (first - at <= column && !KeyAt(yaml, first).empty()) return true;
    }
  }
  return false;
}

// A key that was pasted with a no-break or zero-width space means what it looks like. Blanks in
// front of it may have been meant to indent it, so they stay.
void CleanKeys(Node& map) {
  for (size_t i = 0; i < map.children.size(); i += 2) {
    Node& key = map.children[i];
    if (!key.plain || IsAscii(key.scalar) || key.scalar.starts_with("\u00A0")) continue;
    if (const auto seen = TrimUnseen(key.scalar); !seen.empty()) key.scalar = std::string(seen);
  }
}

// Cuts a line of an entry at its quotes, brackets and commas, but keeps a link whole.
void AddLooseItems(std::string_view line, std::vector<std::string_view>& items) {
  while (!(line = Trim(line)).empty()) {
    size_t size = WikilinkSize(line);
    if (size == 0 && !StartsItem(line, 0))
      size = std::min(line.find_first_of("[],\"'"), line.size());
    if (size > 0) items.push_back(Trim(line.substr(0, size)));
    line.remove_prefix(std::max<size_t>(size, 1));
  }
}

FrontMatter ReadEntries(std::string_view text, const Fences& fences) {
  FrontMatter front{
      .map = {.kind = Node::Kind::kMap, .begin = fences.yaml_end, .end = fences.yaml_end},
      .flaw = fences.flaw};
  const std::string_view yaml = text.substr(0, fences.yaml_end);
  if (yaml::SkipBlank(yaml, fences.yaml_begin) == yaml.size()) return front;
  yaml::Reading reading =
      yaml::Read(yaml, fences.yaml_begin, kFirstYamlLine, yaml::Dialect::kFrontMatter);
  if (!reading.fault && HasOnlyTextKeys(reading.root) && !SwallowsEntries(yaml, reading.root)) {
    front.map = std::move(reading.root);
    return front;
  }
  const bool keyed = !KeyAt(yaml, yaml::SkipBlank(yaml, fences.yaml_begin), /*loose=*/true).empty();
  if (!reading.fault && reading.root.kind != Node::Kind::kMap && !keyed) {
    front.flaw = Unreadable(kFirstYamlLine,
                            "the front matter is not a map of 'key: value' lines; rewrite it, or "
                            "add a blank line after the first '---' if that is a horizontal rule");
    return front;
  }
  return ReadEntryByEntry(yaml, fences.yaml_begin);
}

}  // namespace

std::optional<Problem> CheckReadable(std::string_view text, const Fences& fences) {
  if (text.size() > kMaxNoteBytes) {
    return Unreadable(1,
                      fmt::format("the note is larger than {} MB; split it", kMaxNoteBytes >> 20));
  }
  const size_t nul = text.find('\0');
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || nul < 2) {
    return Unreadable(1, "the note seems to be UTF-16, not UTF-8; save it with the encoding UTF-8");
  }
  if (const size_t bad = FindInvalidUtf8(text); bad != std::string_view::npos) {
    return Unreadable(yaml::LineNumber(text, bad),
                      "the note is not UTF-8 (it may be Latin-1); save it with the encoding UTF-8");
  }
  if (nul != std::string_view::npos) {
    return Unreadable(yaml::LineNumber(text, nul),
                      "the note holds a NUL byte; remove it, and save the note as UTF-8 text");
  }
  if (fences.yaml_end - fences.yaml_begin > kMaxFrontMatterBytes) {
    return Unreadable(
        1, fmt::format("the front matter is larger than {} MB; move long text to the body",
                       kMaxFrontMatterBytes >> 20));
  }
  return std::nullopt;
}

std::string GuessClaim(std::string_view text) {
  constexpr size_t kGlance = 4096;
  std::string ascii(text.substr(0, kGlance));
  std::erase_if(ascii, [](char c) { return c == '\0' || static_cast<unsigned char>(c) >= 0x80; });
  const size_t end =
      std::min(FindClosingFence(ascii, NextLine(ascii, yaml::SkipBlank(ascii, 0))), ascii.size());
  for (size_t at = 0; at < end; at = NextLine(ascii, at)) {
    if (!SameName(KeyAt(ascii, at), "table")) continue;
    const Node entry = yaml::Read(std::string_view(ascii).substr(0, LineEnd(ascii, at)), at, 1,
                                  yaml::Dialect::kFrontMatter)
                           .root;
    return entry.children.size() == 2 ? entry.children[1].scalar : "";
  }
  return {};
}

std::vector<std::string_view> GuessItems(std::string_view text, std::string_view key) {
  const size_t top = NextLine(text, yaml::SkipBlank(text, yaml::BomSize(text)));
  text = text.substr(0, FindClosingFence(text, top));
  std::vector<std::string_view> items;
  bool inside = false;
  for (size_t at = top; at < text.size(); at = NextLine(text, at)) {
    std::string_view line = text.substr(at, LineEnd(text, at) - at);
    if (!yaml::IsSpace(At(line, 0)) && !StartsItem(line, 0)) {
      inside = SameName(KeyAt(text, at, /*loose=*/true), key);
      line.remove_prefix(line.find(':') + 1);
    }
    if (inside) AddLooseItems(line, items);
  }
  return items;
}

std::string GuessText(std::string_view text) {
  return text.size() > kMaxNoteBytes ? std::string() : GuessUtf8(text);
}

FrontMatter ReadFrontMatter(std::string_view text, const Fences& fences) {
  FrontMatter front = ReadEntries(text, fences);
  CleanKeys(front.map);
  return front;
}

}  // namespace datanotes
