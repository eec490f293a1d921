#pragma once

#include <span>
#include <vector>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// Gives `arrival` the identity of `note`, and has it stored against that one's text.
void Succeed(Record& arrival, const NoteRef& note);

// Follows notes through hand edits. `departed` are the notes of `snapshot` that are no longer at
// their path as they were, and `arrived` the files that are new or changed, read through `catalog`.
// An arrival that is one of those notes (by its id, else its text or its path) Succeeds it.
// An attachment is known by its stamp, else by its file name and size. Gives the notes that are
// left over, and so gone.
std::vector<NoteRef> Identify(const Snapshot& snapshot, std::span<const NoteRef> departed,
                              const Catalog& catalog,
                              std::span<const std::shared_ptr<Record>> arrived);

}  // namespace datanotes
