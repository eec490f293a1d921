#pragma once

#include <string>

#include "journal/sqlite/api.h"

namespace datanotes {

// SQLite keeps a SQLITE_DIRECTONLY function out of a file's views, triggers and defaults, but some
// releases let its CHECKs call one. Throws if such a CHECK may be what is calling `function`.
void RefuseCallFromCheck(sqlite3* connection, const std::string& function);

}  // namespace datanotes
