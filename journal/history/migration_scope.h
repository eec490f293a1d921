#pragma once

#include <cstdint>
#include <set>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// What a migration touched.
struct MigrationScope {
  int64_t notes = 0;
  bool metastore = false;
  std::set<TableId> tables;    // Whose rows or definition it changed.
  TableId subject = kNoTable;  // The one whose definition it changed, or else the only one.
};

// The migration must be undoable: only then is all of this kept.
MigrationScope ScopeOf(const Snapshot& snapshot, const Commit& migration);

}  // namespace datanotes
