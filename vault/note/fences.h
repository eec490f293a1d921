#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/problem.h"
#include "vault/yaml/node.h"

// Where a note's front matter lies, by the look of its lines.
namespace datanotes {

// Offsets into a note. Without front matter, all three are just past any BOM.
struct Fences {
  size_t yaml_begin = 0;
  size_t yaml_end = 0;
  size_t body = 0;
  // It seems meant to have front matter, and has none that we can read: one that is never closed,
  // is not at the top, or is in another language.
  std::optional<Problem> flaw;

  bool present() const { return body > yaml_end; }
};

Fences FindFences(std::string_view text);

// The start of the first line from `line` on that looks as if it closed a front matter, or npos.
size_t FindClosingFence(std::string_view text, size_t line);

// Whether the line at `line` is one of those that git puts around a merge conflict.
bool IsMergeMarker(std::string_view text, size_t line);

inline constexpr std::string_view kMergeConflict =
    "it holds a merge conflict; keep one side, and remove the lines <<<<<<<, ======= and >>>>>>>";

// The key with which the line at `at` seems to begin; empty if none. A `loose` one may lack the
// space after its colon.
std::string_view KeyAt(std::string_view text, size_t at, bool loose = false);

// Whether a list's item starts at `at`.
bool StartsItem(std::string_view text, size_t at);

// Whether `node` is a map whose keys are all scalars.
bool HasOnlyTextKeys(const yaml::Node& node);

}  // namespace datanotes
