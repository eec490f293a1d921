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
  size_t begin = 0;     // Past the marks of its quotes, list items and heading.
  size_t end = 0;       // Before its last line break.
  uint32_t quotes = 0;  // So many '>' may start each of its later lines.
};

// In order, by CommonMark with GitHub's tables. Takes linear time.
std::vector<Block> FindBlocks(std::string_view body, Dialect dialect);

}  // namespace datanotes::markdown
