#pragma once

#include "journal/store/records.h"
#include "journal/store/store.h"

// The one collector. It frees what no root holds: present notes, kept versions, undoable commits,
// and events that are young or unsent (these hold front matter only). Call it under the store's
// lock and outside Store::Write. It does nothing while a commit is prepared.
namespace datanotes {

// Expires old events and undo entries and collects, if enough time has passed or enough has been
// written to make that worth its cost; otherwise it costs one lookup. It spares the states that
// ended within the last hour, which a statement in some process may still be reading.
void CollectIfDue(Store& store, Instant now);

}  // namespace datanotes
