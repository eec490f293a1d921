#include "vault/note/fences.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/limits.h"
#include "base/text.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

using yaml::At;
using yaml::LineEnd;
using yaml::NextLine;
using yaml::SkipSpaces;

constexpr size_t kNowhere = std::string_view::npos;
// How far down a note a front matter that has slipped is looked for.
constexpr size_t kSlipBytes = 2048;

std::string_view LineAt(std::string_view text, size_t line) {
  return text.substr(line, LineEnd(text, line) - line);
}

bool IsFence(std::string_view text, size_t line, std::string_view fence) {
  return text.substr(line).starts_with(fence) &&
         SkipSpaces(text, line + fence.size()) == LineEnd(text, line);
}

// The same, but for characters that cannot be seen.
bool LooksLikeFence(std::string_view text, size_t line, std::string_view fence) {
  if (At(text, line) != fence.front() && IsAscii(text.substr(line, 1))) return false;
  return TrimUnseen(LineAt(text, line)) == fence;
}

size_t FindLine(std::string_view text, size_t line, std::string_view fence) {
  for (; line < text.size(); line = NextLine(text, line)) {
    if (LooksLikeFence(text, line, fence)) return line;
  }
  return kNowhere;
}

bool StartsWithKey(std::string_view text, size_t begin, size_t end) {
  const size_t first = yaml::SkipBlank(text, begin);
  return first != end &&
         (At(text, first) == '{' || !KeyAt(text, first).empty() || IsMergeMarker(text, first));
}

Problem Invisible(std::string_view text, size_t from, size_t fence) {
  const std::string_view rest = text.substr(from);
  const size_t at =
      std::ranges::find_if(rest, [](char c) { return (c & 0x80) != 0; }) - rest.begin();
  return Unreadable(yaml::LineNumber(text, from + at),
                    fmt::format("the front matter's '{}' has the invisible character U+{:04X} "
                                "beside it; retype that line",
                                TrimUnseen(LineAt(text, fence)), FirstCodePoint(rest.substr(at))));
}

// Whether the lines from `begin` to `end` look like entries, and not like prose between two
// horizontal rules: that has sentences, inline fields, or a blank line above or below it.
bool LooksLikeEntries(std::string_view text, size_t begin, size_t end) {
  bool keyed = false;
  bool blank = false;
  for (size_t at = begin; at < end; at = NextLine(text, at)) {
    blank = Trim(LineAt(text, at)).empty();
    if (blank && at == begin) return false;
    if (yaml::EndsLine(text, at) || (keyed && (yaml::IsSpace(text[at]) || StartsItem(text, at))))
      continue;
    const std::string_view key = KeyAt(text, at);
    if (key.empty() || key.ends_with(':')) return false;
    keyed = true;
  }
  return keyed && !blank;
}

// The language of a front matter that starts at `first`, as static site generators take them.
std::string_view OtherLanguage(std::string_view text, size_t first) {
  struct Kind {
    std::string_view opening;
    std::string_view closing;
    std::string_view language;
  };
  static constexpr std::array<Kind, 5> kKinds{{{"+++", "+++", "TOML"},
                                               {"---toml", "---", "TOML"},
                                               {";;;", ";;;", "JSON"},
                                               {"---json", "---", "JSON"},
                                               {"---js", "---", "JavaScript"}}};
  for (const Kind& kind : kKinds) {
    if (LooksLikeFence(text, first, kind.opening) &&
        FindLine(text, NextLine(text, first), kind.closing) != kNowhere) {
      return kind.language;
    }
  }
  return {};
}

// The flaw of a block of entries whose opening line, at `line`, is not a bare '---' at `start`.
std::optional<Problem> FindSlip(std::string_view text, size_t start, size_t line) {
  const size_t begin = NextLine(text, line);
  const size_t end = FindClosingFence(text, begin);
  if (end == kNowhere || !StartsWithKey(text, begin, end)) return std::nullopt;
  const bool bare = TrimUnseen(LineAt(text, line)) == "---";
  const bool first = TrimUnseen(text.substr(start, line - start)).empty();
  if (bare && first) {
    if (!IsAscii(text.substr(start, begin - start))) return Invisible(text, start, line);
    return Unreadable(
        1,
        "the front matter does not start the note; remove the blank space before its first '---'");
  }
  if (IsMergeMarker(text, start)) {
    return Unreadable(1, fmt::format("the front matter cannot be read: {}", kMergeConflict));
  }
  if (yaml::IsSpace(text[line]) || !(bare || first) || !LooksLikeEntries(text, begin, end))
    return std::nullopt;
  return Unreadable(
      yaml::LineNumber(text, line),
      first ? "the front matter's first line holds more than '---'; remove the rest"
            : "the front matter does not start the note; move the text above it below it, or "
              "add a blank line after this '---' if that is a horizontal rule");
}

// Looks at the first line that could open a front matter, above any code, which may show one.
std::optional<Problem> FindUnusableFront(std::string_view text, size_t start) {
  const auto foreign = [](std::string_view language) {
    return Unreadable(1,
                      fmt::format("the front matter is {}, which is not read; rewrite it as YAML "
                                  "'key: value' lines between two '---' lines",
                                  language));
  };
  text = text.substr(0, kMaxFrontMatterBytes);
  if (const size_t first = text.find_first_not_of(" \t\r\n", start); At(text, first) == '{') {
    const size_t key = yaml::SkipBlank(text, first + 1);
    if (At(text, key) == '"' && !KeyAt(text, key).empty()) return foreign("JSON");
  }
  for (size_t line = start; line < std::min(text.size(), kSlipBytes); line = NextLine(text, line)) {
    const std::string_view seen = TrimUnseen(LineAt(text, line)).substr(0, 3);
    if (seen == "```" || seen == "~~~") break;
    if (seen != "---" && seen != "+++" && seen != ";;;") continue;
    const std::string_view language = OtherLanguage(text, line);
    const bool sets = LineAt(text, NextLine(text, line)).find_first_of("=:{") != kNowhere;
    if (!language.empty() && (line == start || sets)) return foreign(language);
    if (seen == "---") return FindSlip(text, start, line);
  }
  return std::nullopt;
}

}  // namespace

Fences FindFences(std::string_view text) {
  const size_t start = yaml::BomSize(text);
  if (!IsFence(text, start, "---")) return {start, start, start, FindUnusableFront(text, start)};
  Fences none{start, start, start};
  const size_t begin = NextLine(text, start);
  const size_t end = FindClosingFence(text, begin);
  const bool keyed = StartsWithKey(text, begin, end);
  if (end != kNowhere && IsAscii(LineAt(text, end))) {
    // A blank line and then prose follow a horizontal rule.
    const bool rule = !keyed && yaml::SkipBlank(text, begin) != end &&
                      yaml::IsBreak(At(text, SkipSpaces(text, begin)));
    return rule ? none : Fences{begin, end, NextLine(text, end)};
  }
  if (!keyed) return none;
  none.flaw =
      end != kNowhere
          ? Invisible(text, end, end)
          : Unreadable(
                1, "the front matter opened on line 1 is never closed; add a '---' line after it");
  return none;
}

size_t FindClosingFence(std::string_view text, size_t line) {
  for (; line < text.size(); line = NextLine(text, line)) {
    if (LooksLikeFence(text, line, "---") || LooksLikeFence(text, line, "...")) return line;
  }
  return kNowhere;
}

bool IsMergeMarker(std::string_view text, size_t line) {
  const std::string_view rest = text.substr(line);
  return rest.starts_with("<<<<<<< ") || rest.starts_with("||||||| ") ||
         rest.starts_with(">>>>>>> ") || IsFence(text, line, "=======");
}

bool StartsItem(std::string_view text, size_t at) {
  return At(text, at) == '-' && (yaml::IsSpace(At(text, at + 1)) || yaml::EndsLine(text, at + 1));
}

std::string_view KeyAt(std::string_view text, size_t at, bool loose) {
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

bool HasOnlyTextKeys(const yaml::Node& node) {
  for (size_t i = 0; i < node.children.size(); i += 2) {
    if (node.children[i].kind != yaml::Node::Kind::kScalar) return false;
  }
  return node.kind == yaml::Node::Kind::kMap;
}

}  // namespace datanotes
