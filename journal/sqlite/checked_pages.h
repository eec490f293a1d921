#pragma once

#include <cstdint>

#include "journal/sqlite/connection.h"

namespace datanotes {

// Makes `connection`, which has just been opened, one on a file that is written by one transaction
// and never again. Each page ends in a checksum under `seed`, and reading one that fails it is
// SQLITE_CORRUPT. No page is written twice, so a file that a crash has left needs no journal and no
// sync to be either whole or detected. It takes no locks. Throws SqlError.
void CheckPages(Connection& connection, uint64_t seed);

}  // namespace datanotes
