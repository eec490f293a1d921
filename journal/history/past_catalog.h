#pragma once

#include <memory>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// The catalog as it was after `commit`, which is a kept commit or the one before. The last few are
// remembered, since readers of the log ask for the same ones again and again.
std::shared_ptr<const Catalog> PastCatalog(const Snapshot& snapshot, CommitId commit);

// `today` is the catalog of `snapshot` or, for a dropped table, an earlier one.
PastColumns ColumnsAt(const Snapshot& snapshot, const Catalog& today, TableId table,
                      CommitId commit);

}  // namespace datanotes
