#include "vault/items/headings.h"

#include <algorithm>
#include <string_view>

#include "base/text.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

std::string_view WithoutClosingHashes(std::string_view text) {
  const std::string_view before = text.substr(0, text.find_last_not_of('#') + 1);
  return before.empty() || yaml::IsSpace(before.back()) ? Trim(before) : text;
}

}  // namespace

std::vector<Heading> FindHeadings(const Content& content) {
  const std::string_view text = content.text();
  std::vector<Heading> headings;
  std::vector<size_t> open;  // Those whose sections have not ended, by rising level.
  for (const markdown::Block& block : content.document().blocks) {
    if (block.kind != markdown::Block::Kind::kHeading) continue;
    const size_t line = std::max(yaml::LineStart(text, block.begin), content.body());
    if (content.IsHidden(block.begin) || (block.underlined && content.IsHidden(block.end)))
      continue;
    std::string_view written = Trim(content.Text({block.begin, block.end}));
    if (!block.underlined) written = WithoutClosingHashes(written);
    if (written.empty()) continue;
    for (; !open.empty() && headings[open.back()].level >= block.level; open.pop_back()) {
      headings[open.back()].section.end = line;
    }
    const size_t below = yaml::NextLine(text, block.end);
    open.push_back(headings.size());
    headings.push_back(
        {.text = JoinLines(written),
         .line = content.LineAt(block.begin),
         .level = block.level,
         .range = content.RangeOf(written),
         .section = {block.underlined ? yaml::NextLine(text, below) : below, text.size()}});
  }
  return headings;
}

}  // namespace datanotes
