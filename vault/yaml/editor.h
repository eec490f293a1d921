#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "vault/yaml/writer.h"

// The one editor of notes and the metastore. It splices bytes, so comments, quoting, order and line
// ends outside the entry that changes all stay. It then parses its result, and refuses
// (kConstraint) if anything else reads differently.
namespace datanotes::yaml {

// The way to an entry: a map's key or, in a list, an index in decimal.
using Path = std::vector<std::string>;

// Sets an entry, making the maps on the way; a new key, or the index past a list's end, goes last.
// Where both the old and the new value are lists or maps, only the parts that differ are rewritten.
std::string Set(std::string_view document, const Path& path, const Json& value);

// Removes an entry, if it is there.
std::string Remove(std::string_view document, const Path& path);

// Changes the last key of `path`, and leaves its value as it is written.
std::string RenameKey(std::string_view document, const Path& path, std::string_view key);

// Sets an entry to the one at `source_path` in `source`, as it is written there, comments and all.
std::string Copy(std::string_view document, const Path& path, std::string_view source,
                 const Path& source_path);

}  // namespace datanotes::yaml
