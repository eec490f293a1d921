#pragma once

#include "journal/snapshot/snapshot.h"

// A revision is a commit, as users see it. An `as_of` names one by its number, or by a timestamp:
// the last one at or before that time.
namespace datanotes {

Commit FirstRevision(const Snapshot& snapshot);

// Throws if `as_of` is NULL or names no kept revision of `snapshot`, and says which there are.
Commit GetRevision(const Snapshot& snapshot, const Cell& as_of);

// The same, but `as_of` may be before the first revision, as a table's versions may. 0 if no commit
// is that early.
CommitId GetRevisionOrEarlier(const Snapshot& snapshot, const Cell& as_of);

}  // namespace datanotes
