#pragma once

#include <unordered_set>

#include "journal/commit/changeset.h"

namespace datanotes {

// Telling a rename by hand from a drop and an add.

// Where a hand edit of the metastore has taken one table away and brought another with most of its
// rows, or with an earlier name of its own, the two are one table, whose history goes on. Gives the
// new one that identity, in the catalog and the written records of `changeset`. `replaced` are the
// notes of `snapshot` that are no longer on the disk as they were.
void FollowTableRenames(const Snapshot& snapshot, Changeset& changeset,
                        const std::unordered_set<NoteId>& replaced);

// Adds to the catalog of `changeset`, a hand edit of `snapshot`, each column that has been renamed
// by hand: the metastore has the new name in place of the old, and the notes' entries have gone
// from one key to the other. The two halves may come in different hand edits, in either order. A
// wrong guess would show one column's past as another's, so a doubtful case is no rename.
void FollowColumnRenames(const Snapshot& snapshot, Changeset& changeset);

}  // namespace datanotes
