#pragma once

#include "journal/sqlite/api.h"

namespace datanotes {

// The module of the vault's tables. It takes a table's full name and, for a published table, its
// Publication.
const sqlite3_module& NoteModule();

// For registering under a table's own name.
const sqlite3_module& EponymousNoteModule();

}  // namespace datanotes
