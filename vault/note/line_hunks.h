#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace datanotes {

using TextLines = std::span<const std::string_view>;

// Lines that take the place of the base's from `begin` to `end`.
struct Hunk {
  size_t begin = 0;
  size_t end = 0;
  TextLines lines;

  bool inserts() const { return begin == end; }
};

// What becomes of a stretch in which no line occurs once on each side. Pairing its lines makes the
// hunks smaller, but is a guess that a merge must not build on.
enum class RepeatedLines : bool { kReplace, kPairInOrder };

// The hunks, in order, that lead from `base` to `changed`. They lie between the lines that occur
// once on each side, so they are found in n log n and need not be the smallest.
std::vector<Hunk> HunksBetween(TextLines base, TextLines changed,
                               RepeatedLines repeated = RepeatedLines::kReplace);

}  // namespace datanotes
