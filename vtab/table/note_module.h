#pragma once

#include "journal/store/sqlite_api.h"

namespace datanotes {

// The module of the vault's tables. It takes a table's full name and, for a published table, the
// vault's path. Registered under a table's own name, it needs no arguments.
const sqlite3_module& NoteModule();

}  // namespace datanotes
