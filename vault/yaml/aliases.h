#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vault/yaml/node.h"

namespace datanotes::yaml {

// `text`, which was read as `map`, with no value shared between a `chosen` entry and another. An
// alias becomes the value that it stood for, and an anchor that none is left to name goes.
std::string Unshare(std::string_view text, const Node& map, const std::vector<bool>& chosen);

}  // namespace datanotes::yaml
