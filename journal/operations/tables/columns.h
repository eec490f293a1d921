#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "journal/draft/edits.h"

// Each changes the metastore and the notes together. Edits::Finish then refuses what breaks a row.
// `table` is of edits.before().
namespace datanotes {

// Adds the columns that ParseColumns finds in `columns`, and fills them in the rows that exist.
Operation AddColumn(Edits& edits, const Table& table, std::string_view columns);

// Sets these keys of the column's definition; null removes one.
Operation AlterColumn(Edits& edits, const Table& table, std::string_view column, const Json& keys);

// Each row's key, and each mention in the metastore, follows.
Operation RenameColumn(Edits& edits, const Table& table, std::string_view column,
                       const std::string& new_name);

Operation DropColumn(Edits& edits, const Table& table, std::string_view column);

}  // namespace datanotes
