#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace datanotes::markdown {

enum class Dialect : uint8_t {
  kMarkdown,
  kMdx,  // Indented text is no code.
};

// A stretch of a body within which inline syntax pairs up. Code blocks are none.
struct Block {
  enum class Kind : uint8_t { kParagraph, kHeading, kCell, kHtml };

  Kind kind = Kind::kParagraph;
  size_t begin = 0;         // Past the marks of its quotes, list items and heading.
  size_t end = 0;           // Before its last line break.
  uint32_t quotes = 0;      // So many '>' may start each of its later lines.
  uint8_t level = 0;        // Of a heading.
  bool underlined = false;  // It is a heading by the rule on its next line, and has no '#'.
};

inline constexpr uint32_t kNoListItem = UINT32_MAX;

struct ListItem {
  size_t mark = 0;   // Its bullet or number.
  size_t begin = 0;  // Past that, and the spaces after it.
  size_t end = 0;    // Before the last line break of all that it holds.
  uint32_t parent = kNoListItem;
};

// Each list is in the order in which its members begin.
struct Layout {
  std::vector<Block> blocks;
  std::vector<ListItem> list_items;
};

// By CommonMark with GitHub's tables, except that "- " is never an underline. Takes linear time.
Layout FindLayout(std::string_view body, Dialect dialect);

}  // namespace datanotes::markdown
