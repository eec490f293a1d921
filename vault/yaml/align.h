#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace datanotes::yaml {

// Pairs of indexes at which `before` and `after` are equal, rising on both sides: the entries that
// an edit can leave where they are. As many as can be, where no entry repeats. Takes n log n.
std::vector<std::pair<size_t, size_t>> Align(std::span<const std::string> before,
                                             std::span<const std::string> after);

}  // namespace datanotes::yaml
