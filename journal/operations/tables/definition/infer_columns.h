#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "journal/snapshot/snapshot.h"

namespace datanotes {

struct InferredColumn {
  Json definition;
  int64_t notes = 0;          // How many have the key.
  bool repeats_name = false;  // Each of its values is its note's own name.
};

// A column for each key of the notes in or below `folder`, the most common first. Archives and the
// rows of tables elsewhere do not count. Throws if there is no note.
std::vector<InferredColumn> InferColumns(const Snapshot& snapshot, std::string_view folder);

}  // namespace datanotes
