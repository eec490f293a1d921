#pragma once

#include <span>
#include <string>
#include <vector>

#include "journal/snapshot/snapshot.h"

// Refusals. Each is kConstraint and names the notes, the rules and the way out; the caller adds
// that nothing was written.
namespace datanotes {

// What one step of a transaction vouches for, beyond breaking nothing that held before.
struct Vouched {
  // A row that the user wrote: it must pass every CHECK, and the rules of these columns.
  struct Written {
    NoteId note = 0;
    std::vector<size_t> columns;
  };
  std::vector<Written> written;
  // Notes that are taken as they were or are (restored, adopted). Their own faults refuse nothing.
  std::vector<NoteId> as_is;
};

// Refuses a step. What a deletion leaves dangling is left to EnforceAtCommit.
void Enforce(const Snapshot& before, const Snapshot& after, std::span<const NoteId> changed,
             const Vouched& vouched);

// Refuses a transaction that deleted a row which a surviving row still needs.
void EnforceAtCommit(const Snapshot& start, const Snapshot& end, std::span<const NoteId> changed);

}  // namespace datanotes
