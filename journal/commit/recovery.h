#pragma once

#include "journal/commit/plan.h"
#include "journal/home/home.h"
#include "platform/files.h"

namespace datanotes {

// Decides for the whole of a commit whose writer is gone. True if it is now in place, and is to be
// recorded. If its staged files are gone or a note has been given its old text again, it is
// abandoned: its unedited notes are put back, and the store forgets it. May itself be cut short and
// run again. `head` is at the log's end, and the store's lock is held.
[[nodiscard]] bool RecoverPlan(Files& files, const Home& home, const Snapshot& head,
                               const Plan& plan);

}  // namespace datanotes
