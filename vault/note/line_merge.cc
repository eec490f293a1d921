#include "vault/note/line_merge.h"

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "vault/note/line_hunks.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

bool LacksLastBreak(std::string_view text) { return !text.empty() && !yaml::IsBreak(text.back()); }

std::vector<std::string_view> SplitIntoLines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t at = 0; at < text.size(); at += lines.back().size()) {
    lines.push_back(text.substr(at, yaml::NextLine(text, at) - at));
  }
  return lines;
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
