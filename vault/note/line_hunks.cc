#include "vault/note/line_hunks.h"

#include <string>
#include <unordered_map>
#include <utility>

#include "vault/yaml/align.h"

namespace datanotes {
namespace {

// Repeated lines, such as blank ones, would pair up at random, so `side` makes them match nothing.
// No line has anything after a line feed.
std::vector<std::string> AnchorsOf(TextLines lines, char side) {
  std::unordered_map<std::string_view, size_t> counts;
  for (const std::string_view line : lines) ++counts[line];
  std::vector<std::string> anchors;
  anchors.reserve(lines.size());
  for (const std::string_view line : lines) {
    anchors.push_back(counts[line] == 1 ? std::string(line) : std::string{'\n', side});
  }
  return anchors;
}

// Adds the hunks that `whole` comes to. Each level finds the lines that are unique within it.
void AddHunks(TextLines base, Hunk whole, int levels, RepeatedLines repeated,
              std::vector<Hunk>& hunks) {
  auto& [begin, end, lines] = whole;
  for (; begin < end && !lines.empty() && base[begin] == lines.front(); ++begin) {
    lines = lines.subspan(1);
  }
  for (; begin < end && !lines.empty() && base[end - 1] == lines.back(); --end) {
    lines = lines.first(lines.size() - 1);
  }
  if (begin == end && lines.empty()) return;
  const TextLines old = base.subspan(begin, end - begin);
  std::vector<std::pair<size_t, size_t>> pairs;
  if (levels > 0) pairs = yaml::Align(AnchorsOf(old, '-'), AnchorsOf(lines, '+'));
  if (pairs.empty() && repeated == RepeatedLines::kPairInOrder) {
    pairs = yaml::Align(std::vector<std::string>(old.begin(), old.end()),
                        std::vector<std::string>(lines.begin(), lines.end()));
    repeated = RepeatedLines::kReplace;
  }
  if (pairs.empty()) {
    hunks.push_back(whole);
    return;
  }
  pairs.emplace_back(end - begin, lines.size());
  size_t old_at = 0;
  size_t new_at = 0;
  for (const auto& [old_line, new_line] : pairs) {
    AddHunks(base, {begin + old_at, begin + old_line, lines.subspan(new_at, new_line - new_at)},
             levels - 1, repeated, hunks);
    old_at = old_line + 1;
    new_at = new_line + 1;
  }
}

}  // namespace

std::vector<Hunk> HunksBetween(TextLines base, TextLines changed, RepeatedLines repeated) {
  constexpr int kLevels = 4;
  std::vector<Hunk> hunks;
  AddHunks(base, {0, base.size(), changed}, kLevels, repeated, hunks);
  return hunks;
}

}  // namespace datanotes
