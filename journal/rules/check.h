#pragma once

#include "journal/snapshot/snapshot.h"
#include "vault/problem.h"

namespace datanotes {

// Every problem of one file of any kind: those of its text and, for a row, each rule that it
// breaks. Reads no text, so a broken rule has no line. Thread-safe, and costs the same at any vault
// size.
Problems CheckNote(const Snapshot& snapshot, const NoteRef& note);

}  // namespace datanotes
