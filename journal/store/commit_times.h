#pragma once

#include "journal/store/records.h"
#include "journal/store/store.h"

// The times of commits strictly increase, so a commit is never dated before the last one. That
// suits a clock that is behind. One that was ahead would misdate every commit until its time came.
// Which it is can only be guessed, so a commit that is dated anew keeps its first time.
// Call these outside Store::Write.
namespace datanotes {

// A commit may be dated this far past a right clock: by a burst of them, or a small correction.
inline constexpr Instant kClockSlackMs = 1000;

// Moves the commits that are dated after `now` to just before it, if it is they that seem wrong and
// not `now`. No right clock reads earlier than `vault_made`.
void RedateFutureCommits(Store& store, Instant now, Instant vault_made);

// Takes that back once `now` has passed their first times, unless the clock that moved them has
// lasted longer than theirs did. Gives whether it did.
bool RestoreCommitTimes(Store& store, Instant now);

}  // namespace datanotes
