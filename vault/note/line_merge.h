#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace datanotes {

// `theirs`, with the changes that lead from `base` to `ours`. Nullopt if both changed one line, or
// added lines at one place, in different ways.
std::optional<std::string> MergeLines(std::string_view base, std::string_view ours,
                                      std::string_view theirs);

}  // namespace datanotes
