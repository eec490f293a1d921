#pragma once

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// The whole vault as it was after a kept commit, for asking what a link named or a rule said then.
// It costs as much as has changed since. A note whose state at that time is no longer kept, as a
// plain note's soon is not, stands as it does in `snapshot`. The commit 0 gives the empty vault.
Snapshot VaultAt(const Snapshot& snapshot, const Commit& commit);

}  // namespace datanotes
