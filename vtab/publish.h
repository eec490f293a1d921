#pragma once

#include <string>
#include <vector>

namespace datanotes {

class Session;

// Saves the open vault's tables in the connection's database file, in place of any that were
// published there before, whole or not at all. Gives their names. A published table is
//   CREATE VIRTUAL TABLE main."film" USING datanotes('<full name>', '<path of the vault>')
std::vector<std::string> Publish(Session& session, bool dry_run);

}  // namespace datanotes
