#pragma once

#include <optional>
#include <string>

#include "journal/draft/edits.h"

namespace datanotes {

struct CloneRequest {
  TableId source = kNoTable;
  std::string target;              // A bare name lands beside the source.
  std::optional<Version> version;  // Of the source; nullopt for the present.
  bool copy_rows = true;
};

// Makes a new table with the source's definition and copies of its rows, which get new ids. The
// copy has a folder of its own, and no other table links back to it.
Operation CloneTable(Edits& edits, const CloneRequest& request);

}  // namespace datanotes
