#pragma once

#include <unordered_set>

#include "journal/commit/changeset.h"

namespace datanotes {

// Where a hand edit of the metastore has taken one table away and brought another with most of its
// rows, or with an earlier name of its own, the two are one table, whose history goes on. Gives the
// new one that identity, in the catalog and the written records of `changeset`. `replaced` are the
// notes of `snapshot` that are no longer on the disk as they were.
void FollowTableRenames(const Snapshot& snapshot, Changeset& changeset,
                        const std::unordered_set<NoteId>& replaced);

}  // namespace datanotes
