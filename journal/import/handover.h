#pragma once

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// Hands on from the store of `old` to that of `heir` all that does not come from git: rows' ids,
// counters, webhooks and events. The two have the same files and metastore, and each is at the end
// of its log. Gives `old` as a state of the heir's store, in new columns, for the cache.
Snapshot HandOver(const Snapshot& old, const Snapshot& heir);

}  // namespace datanotes
