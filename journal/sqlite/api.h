#pragma once

// SQLite's API as the host gave it to us. We link no SQLite of our own.
#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3
