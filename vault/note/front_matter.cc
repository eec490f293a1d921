#include "vault/note/front_matter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "vault/limits.h"
#include "vault/text.h"
#include "vault/yaml/lines.h"
#include "vault/yaml/reader.h"

namespace datanotes {
namespace {

using yaml::At;
using yaml::LineEnd;
using yaml::NextLine;
using yaml::Node;
using yaml::SkipSpaces;

constexpr int kFirstYamlLine = 2;

Problem Unreadable(int line, std::string message) {
  return {.code = "unreadable", .message = std::move(message), .line = line};
}

bool IsFence(std::string_view text, size_t line, std::string_view fence) {
  return text.substr(line).starts_with(fence) &&
         SkipSpaces(text, line + fence.size()) == LineEnd(text, line);
}

// The start of the first line from `line` on that closes a front matter, or npos.
size_t FindClosingFence(std::string_view text, size_t line) {
  for (; line < text.size(); line = NextLine(text, line)) {
    if (IsFence(text, line, "---") || IsFence(text, line, "...")) return line;
  }
  return std::string_view::npos;
}

bool StartsItem(std::string_view text, size_t at) {
  return At(text, at) == '-' && (yaml::IsSpace(At(text, at + 1)) || yaml::EndsLine(text, at + 1));
}

// The key with which the line at `at` seems to begin; empty if none. A `loose` one may lack the
// space after its colon.
std::string_view KeyAt(std::string_view text, size_t at, bool loose = false) {
  const std::string_view line = text.substr(at, LineEnd(text, at) - at);
  if (line.empty() || line.front() == '#' || StartsItem(line, 0)) return {};
  if (line.front() == '"' || line.front() == '\'') {
    const size_t close = line.find(line.front(), 1);
    const bool keyed =
        close != std::string_view::npos && At(line, SkipSpaces(line, close + 1)) == ':';
    return keyed ? line.substr(1, close - 1) : std::string_view();
  }
  const size_t first = line.find(':');
  for (size_t colon = first; colon != std::string_view::npos; colon = line.find(':', colon + 1)) {
    if (colon + 1 == line.size() || yaml::IsSpace(line[colon + 1]))
      return Trim(line.substr(0, colon));
  }
  return loose && first != std::string_view::npos ? Trim(line.substr(0, first))
                                                  : std::string_view();
}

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

bool HasOnlyTextKeys(const Node& map) {
  for (size_t i = 0; i < map.children.size(); i += 2) {
    if (map.children[i].kind != Node::Kind::kScalar) return false;
  }
  return map.kind == Node::Kind::kMap;
}

// Reads a front matter that does not parse as a whole, so that each fault costs only its entry.
class EntryByEntry {
 public:
  EntryByEntry(std::string_view yaml, size_t begin) : yaml_(yaml) {
    int number = kFirstYamlLine;
    for (size_t at = begin; at < yaml.size(); at = NextLine(yaml, at), ++number) {
      if (yaml::EndsLine(yaml, at)) continue;
      const size_t first = SkipSpaces(yaml, at);
      lines_.push_back({at, first, number, KeyAt(yaml, first, /*loose=*/true)});
      if (!lines_.back().key.empty()) column_ = std::min(column_, first - at);
    }
    front_.map = {.kind = Node::Kind::kMap, .begin = begin, .end = yaml.size()};
  }

  FrontMatter Read() {
    for (size_t from = 0; from < lines_.size();) {
      size_t to = from + 1;
      while (to < lines_.size() && (lines_[to].key.empty() || !AtMargin(to))) ++to;
      ReadEntry(from, to);
      from = to;
    }
    return std::move(front_);
  }

 private:
  // A line that is neither blank nor a comment.
  struct Line {
    size_t start;
    size_t first;  // Past its indentation.
    int number;
    std::string_view key;
  };

  bool AtMargin(size_t line) const { return lines_[line].first - lines_[line].start <= column_; }

  // Reads the lines [from, to) as one entry.
  yaml::Reading Parse(size_t from, size_t to) const {
    const Line& line = lines_[from];
    yaml::Reading reading =
        yaml::Read(yaml_.substr(0, to < lines_.size() ? lines_[to].start : yaml_.size()),
                   line.start, line.number, yaml::Dialect::kFrontMatter);
    if (reading.fault) return reading;
    if (!HasOnlyTextKeys(reading.root) || reading.root.flow || reading.root.children.size() != 2) {
      reading.fault = {line.number, std::string(kNotAnEntry)};
    } else if (!AtMargin(from)) {
      reading.fault = {line.number, std::string(kMisaligned)};
    }
    return reading;
  }

  void ReadEntry(size_t from, size_t to) {
    yaml::Reading reading = Parse(from, to);
    if (!reading.fault) return AddSound(reading.root);
    // The entry may be sound, and followed by a stray line or by a key that slipped to the right.
    size_t stray = from + 1;
    while (stray < to && !(AtMargin(stray) && !StartsItem(yaml_, lines_[stray].first))) ++stray;
    const bool slipped = from + 1 < to && !KeyAt(yaml_, lines_[from + 1].first).empty();
    if (slipped) stray = from + 1;
    yaml::Reading head = stray < to ? Parse(from, stray) : reading;
    if (head.fault || (slipped && !IsWholeOnItsLine(head.root.children[1]))) {
      return AddBroken(from, to, reading.fault->reason);
    }
    AddSound(head.root);
    while (stray < to) {
      size_t end = stray + 1;
      while (end < to && lines_[end].key.empty()) ++end;
      AddBroken(stray, end, lines_[stray].key.empty() ? kNotAnEntry : kMisaligned);
      stray = end;
    }
  }

  static bool IsWholeOnItsLine(const Node& value) { return value.flow || !value.scalar.empty(); }

  void AddSound(Node& entry) {
    for (Node& node : entry.children) front_.map.children.push_back(std::move(node));
    front_.faults.emplace_back();
  }

  void AddBroken(size_t from, size_t to, std::string_view reason) {
    const Line& line = lines_[from];
    const size_t end = LineEnd(yaml_, lines_[to - 1].first);
    front_.map.children.push_back({.line = line.number,
                                   .begin = line.first,
                                   .end = line.first,
                                   .scalar = std::string(line.key)});
    front_.map.children.push_back({.line = line.number, .begin = end, .end = end});
    front_.faults.emplace_back(reason);
  }

  static constexpr std::string_view kNotAnEntry =
      "it is not of the form 'key: value'; write it so, with a space after the colon, or remove it";
  static constexpr std::string_view kMisaligned =
      "it is indented unlike the other keys; line it up with them";

  std::string_view yaml_;
  std::vector<Line> lines_;
  size_t column_ = SIZE_MAX;  // Of the keys.
  FrontMatter front_;
};

}  // namespace

Fences FindFences(std::string_view text) {
  const size_t start = yaml::BomSize(text);
  Fences none{start, start, start};
  const size_t opening = text.find_first_not_of(" \t\r\n", start);
  if (opening == std::string_view::npos || !IsFence(text, opening, "---")) return none;
  const size_t begin = NextLine(text, opening);
  const size_t end = FindClosingFence(text, begin);
  const bool closed = end != std::string_view::npos;
  const size_t first = yaml::SkipBlank(text, begin);
  const bool keyed = first != end && (At(text, first) == '{' || !KeyAt(text, first).empty());
  if (opening != start) {
    if (closed && keyed) {
      none.flaw = Unreadable(1,
                             "the front matter does not start the note; remove the blank space "
                             "before its first '---'");
    }
    return none;
  }
  if (!closed) {
    if (keyed) {
      none.flaw = Unreadable(
          1, "the front matter opened on line 1 is never closed; add a '---' line after it");
    }
    return none;
  }
  // A blank line and then prose follow a horizontal rule.
  if (!keyed && first != end && yaml::IsBreak(At(text, SkipSpaces(text, begin)))) return none;
  return {begin, end, NextLine(text, end)};
}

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

FrontMatter ReadFrontMatter(std::string_view text, const Fences& fences) {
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
  return EntryByEntry(yaml, fences.yaml_begin).Read();
}

}  // namespace datanotes
