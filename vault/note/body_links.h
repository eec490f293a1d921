#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace datanotes {

// Where a link's target lies in a body, without its heading or alias.
struct TargetSpan {
  size_t begin = 0;
  size_t end = 0;
  bool markdown = false;
};

// The wikilinks, embeds and Markdown links without a scheme that lie outside code, in order.
std::vector<TargetSpan> FindTargets(std::string_view body);

}  // namespace datanotes
