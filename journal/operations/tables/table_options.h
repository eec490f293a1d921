#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "platform/files.h"

namespace datanotes {

// `entry`, of a table, with whichever of these are in `options`: description, filename, partition,
// folder, exclude, ignore, tag, where and history. Null, or "default" for history, removes one. A
// folder is spelled as it is in `files`.
Json WithTableOptions(Files& files, Json entry, const Json& options);

// `text` as a folder, spelled as it is on disk where only case or Unicode form differ.
std::string FolderOnDisk(Files& files, std::string_view text);

// The pattern that names a row by its `title`, else its `name`, else its `id`. Empty if there is no
// such column.
std::string DefaultFilename(const Json& columns);

// The value of the option `key`. Throws if it is no text.
const std::string& OptionText(const std::string& key, const Json& value);

}  // namespace datanotes
