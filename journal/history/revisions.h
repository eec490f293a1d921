#pragma once

#include "journal/snapshot/snapshot.h"

// A revision is a commit, as users see it. An `as_of` names one by its number, or by a timestamp:
// the last one at or before that time.
namespace datanotes {

// Throws if `as_of` is NULL or names no kept revision of `snapshot`, and says which there are.
Commit GetRevision(const Snapshot& snapshot, const Cell& as_of);

// The same, but the earliest kept revision if `as_of` is before that.
Commit GetRevisionOrFirst(const Snapshot& snapshot, const Cell& as_of);

}  // namespace datanotes
