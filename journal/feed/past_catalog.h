#pragma once

#include <memory>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// The catalog as it was after `commit`. `snapshot` must hold no uncommitted change to the
// metastore. The last few are remembered, since a reader of the feed asks for the same ones again
// and again.
std::shared_ptr<const Catalog> CatalogAfter(const Snapshot& snapshot, CommitId commit);

}  // namespace datanotes
