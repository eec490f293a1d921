#pragma once

#include <vector>

#include "journal/operations/move.h"
#include "journal/snapshot/snapshot.h"

namespace datanotes {

// The moves that take the rows and archived rows of `table`, of `snapshot`, to where the folder,
// partition, filename and archive of `planned` put them. The two have the same columns. A row that
// its owner keeps outside the table's folder stays in its folder.
std::vector<Move> PlanRelocation(const Snapshot& snapshot, const Table& table,
                                 const Table& planned);

// Renames each row of `table` whose file name or partition is made from a value that this step has
// changed. `table` is of edits.now(), and has the columns that it had before, in the same order.
void FollowChangedValues(Edits& edits, const Table& table);

}  // namespace datanotes
