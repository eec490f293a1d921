#pragma once

#include "base/json.h"
#include "journal/draft/edits.h"

// `table` is of edits.before().
namespace datanotes {

// Takes what WithTableOptions does, and `name`. Rows move to where the new settings put them;
// links, `table:` keys and the metastore's mentions of the table follow.
Operation AlterTable(Edits& edits, const Table& table, const Json& options);

// Archives the rows and removes the entry. Refuses while a column of another table names it.
Operation DropTable(Edits& edits, const Table& table);

}  // namespace datanotes
