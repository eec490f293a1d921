#pragma once

#include "journal/commit/changeset.h"

namespace datanotes {

// Adds to the catalog of `changeset`, a hand edit of `snapshot`, each column that has been renamed
// by hand: the metastore has the new name in place of the old, and the notes' entries have gone
// from one key to the other. The two halves may come in different hand edits, in either order. A
// wrong guess would show one column's past as another's, so a doubtful case is no rename.
void FollowColumnRenames(const Snapshot& snapshot, Changeset& changeset);

}  // namespace datanotes
