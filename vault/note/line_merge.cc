#include "vault/note/line_merge.h"

#include <algorithm>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "vault/yaml/align.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

using TextLines = std::span<const std::string_view>;

// Lines that take the place of the base's from `begin` to `end`.
struct Hunk {
  size_t begin = 0;
  size_t end = 0;
  TextLines lines;

  bool inserts() const { return begin == end; }
};

bool LacksLastBreak(std::string_view text) { return !text.empty() && !yaml::IsBreak(text.back()); }

std::vector<std::string_view> SplitIntoLines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t at = 0; at < text.size(); at += lines.back().size()) {
    lines.push_back(text.substr(at, yaml::NextLine(text, at) - at));
  }
  return lines;
}

// Repeated lines, such as blank ones, would pair up at random, so `side` makes them match nothing.
std::vector<std::string> AnchorsOf(TextLines lines, char side) {
  std::unordered_map<std::string_view, size_t> counts;
  for (const std::string_view line : lines) ++counts[line];
  std::vector<std::string> anchors;
  anchors.reserve(lines.size());
  for (const std::string_view line : lines) {
    anchors.push_back(counts[line] == 1 ? std::string(line) : std::string(1, side));
  }
  return anchors;
}

// Adds the hunks that `whole` comes to. Each level finds the lines that are unique within it.
void AddHunks(TextLines base, Hunk whole, int levels, std::vector<Hunk>& hunks) {
  auto& [begin, end, lines] = whole;
  for (; begin < end && !lines.empty() && base[begin] == lines.front(); ++begin) {
    lines = lines.subspan(1);
  }
  for (; begin < end && !lines.empty() && base[end - 1] == lines.back(); --end) {
    lines = lines.first(lines.size() - 1);
  }
  if (begin == end && lines.empty()) return;
  auto pairs = yaml::Align(AnchorsOf(base.subspan(begin, end - begin), '-'), AnchorsOf(lines, '+'));
  if (pairs.empty() || levels == 0) {
    hunks.push_back(whole);
    return;
  }
  pairs.emplace_back(end - begin, lines.size());
  size_t old_at = 0;
  size_t new_at = 0;
  for (const auto& [old_line, new_line] : pairs) {
    AddHunks(base, {begin + old_at, begin + old_line, lines.subspan(new_at, new_line - new_at)},
             levels - 1, hunks);
    old_at = old_line + 1;
    new_at = new_line + 1;
  }
}

std::vector<Hunk> HunksBetween(TextLines base, TextLines changed) {
  constexpr int kLevels = 4;
  std::vector<Hunk> hunks;
  AddHunks(base, {0, base.size(), changed}, kLevels, hunks);
  return hunks;
}

// Whether `outer` makes the change of `inner`, and perhaps others beside it.
bool Includes(const Hunk& outer, const Hunk& inner) {
  if (inner.begin < outer.begin || inner.end > outer.end) return false;
  if (inner.lines.empty()) return outer.lines.empty();
  const std::boyer_moore_searcher searcher(inner.lines.begin(), inner.lines.end());
  return std::search(outer.lines.begin(), outer.lines.end(), searcher) != outer.lines.end();
}

bool Precedes(const Hunk& a, const Hunk& b) {
  return a.end < b.begin || (a.end == b.begin && !(a.inserts() && b.inserts()));
}

// Both sides' hunks in order, or nullopt if two of them cross.
std::optional<std::vector<Hunk>> Interleave(std::span<const Hunk> ours,
                                            std::span<const Hunk> theirs) {
  std::vector<Hunk> all;
  auto other = theirs.begin();
  for (const Hunk& hunk : ours) {
    while (other != theirs.end() && !Includes(*other, hunk) && Precedes(*other, hunk)) {
      all.push_back(*other++);
    }
    if (other != theirs.end() && Includes(*other, hunk)) continue;
    if (other != theirs.end() && !Precedes(hunk, *other)) return std::nullopt;
    all.push_back(hunk);
  }
  all.insert(all.end(), other, theirs.end());
  return all;
}

}  // namespace

std::optional<std::string> MergeLines(std::string_view base, std::string_view ours,
                                      std::string_view theirs) {
  if (ours == base || ours == theirs) return std::string(theirs);
  if (theirs == base) return std::string(ours);

  // The last line's break is merged apart, so that adding a line after it is no change of it.
  const std::string_view line_break = yaml::LineBreakOf(theirs);
  const auto completed = [&](std::string_view text) {
    return std::string(text).append(LacksLastBreak(text) ? line_break : "");
  };
  const std::string base_text = completed(base);
  const std::string our_text = completed(ours);
  const std::string their_text = completed(theirs);
  const auto base_lines = SplitIntoLines(base_text);
  const auto our_lines = SplitIntoLines(our_text);
  const auto their_lines = SplitIntoLines(their_text);
  auto hunks =
      Interleave(HunksBetween(base_lines, our_lines), HunksBetween(base_lines, their_lines));
  if (!hunks) return std::nullopt;

  hunks->push_back({base_lines.size(), base_lines.size(), {}});
  std::string merged;
  size_t at = 0;
  for (const Hunk& hunk : *hunks) {
    for (; at < hunk.begin; ++at) merged += base_lines[at];
    for (const std::string_view line : hunk.lines) merged += line;
    at = hunk.end;
  }
  const bool lacks_break =
      LacksLastBreak(LacksLastBreak(theirs) == LacksLastBreak(base) ? ours : theirs);
  if (lacks_break && merged.ends_with(line_break)) merged.resize(merged.size() - line_break.size());
  return merged;
}

}  // namespace datanotes
