#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vtab/host/grant.h"

namespace datanotes {

class Session;

struct PublishOptions {
  std::optional<std::vector<std::string>> tables;  // And views. Nullopt is all that can be served.
  Share shares = Share::kRows;
  bool dry_run = false;
};

// Saves tables of the open vault in the connection's database file, in place of any that were
// published there before, whole or not at all. Gives their names.
std::vector<std::string> Publish(Session& session, const PublishOptions& options);

}  // namespace datanotes
