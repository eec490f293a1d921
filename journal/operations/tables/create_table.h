#pragma once

#include <string_view>

#include "base/json.h"
#include "journal/draft/edits.h"

namespace datanotes {

// `columns` is as ParseColumns takes it, and `options` as WithTableOptions does. The table gets a
// UUID column: `id`, or `uuid` if the user has an `id` of their own.
Operation CreateTable(Edits& edits, std::string_view name, std::string_view columns,
                      const Json& options);

// Makes the notes of `folder` a table with the inferred columns, and changes none of them. Its rows
// are known by their file names, and have no UUID.
Operation AdoptRows(Edits& edits, std::string_view folder, std::string_view name);

}  // namespace datanotes
