#pragma once

#include <string>

#include "base/json.h"
#include "platform/files.h"

namespace datanotes {

// `entry`, of a table, with whichever of these are in `options`: description, filename, partition,
// folder, exclude and history. Null, or "default" for history, removes one. A folder is spelled as
// it is in `files`.
Json WithTableOptions(Files& files, Json entry, const Json& options);

// The pattern that names a row by its `title`, else its `name`, else its `id`. Empty if there is no
// such column.
std::string DefaultFilename(const Json& columns);

// The value of the option `key`. Throws if it is no text.
const std::string& OptionText(const std::string& key, const Json& value);

}  // namespace datanotes
