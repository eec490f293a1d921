#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "journal/snapshot/snapshot.h"
#include "platform/files.h"

namespace datanotes {

struct InferredColumn {
  Json definition;
  int64_t notes = 0;          // How many have the key.
  bool repeats_name = false;  // Each of its values is its note's own name.
};

// The options of a table over the notes in or below `folder`, which may be "". `options` may have
// tag, where, exclude and ignore. That is by default what Obsidian sets apart: the templates
// folders and the excluded files.
Json AdoptionScope(Files& files, std::string_view folder, const Json& options);

// A column for each key of the notes in that scope, the most common first. Archives and the rows of
// tables elsewhere do not count. Throws if there is no note.
std::vector<InferredColumn> InferColumns(const Snapshot& snapshot, Files& files, const Json& scope);

}  // namespace datanotes
