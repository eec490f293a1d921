#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace datanotes {

struct DiffSide {
  std::string_view path;
  std::string_view text;
};

// The change of one file as `patch -p1` and `git apply` take it, with three lines of context. A
// side is absent where the file was. A text that is not UTF-8 is only said to differ. The cost is
// close to linear: where so much has changed that the smallest diff would be costly, it is larger.
std::string UnifiedDiff(const std::optional<DiffSide>& before,
                        const std::optional<DiffSide>& after);

}  // namespace datanotes
