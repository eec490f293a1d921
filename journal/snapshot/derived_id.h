#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "journal/snapshot/snapshot.h"

// A row whose note holds no id has one all the same. It derives from the row's *origin*: a digest
// of the path at which the row was first seen, so that two computers agree. Each state hands the
// origin on to the next, and holds 0 instead while its own path gives it.
namespace datanotes {

// The origin that the next state of `note` keeps; 0 if its id has never come from one.
uint64_t KeptOrigin(const Snapshot& snapshot, const NoteRef& note);

// Whether the row has an id that its note does not hold.
bool HasDerivedId(const Snapshot& snapshot, const NoteRef& row);

// Gives a record from ReadRecord, which is about to join `snapshot`, its origin and its id. It
// keeps `kept`, unless that is 0 or another row has its id.
void GiveOrigin(const Snapshot& snapshot, Record& record, uint64_t kept);

// The same for records that were read through `catalog` and arrive together, as `removed` go.
// Returns a new state for each other row whose derived id one of their notes holds.
std::vector<std::shared_ptr<Record>> GiveOrigins(const Snapshot& snapshot, const Catalog& catalog,
                                                 std::span<const std::shared_ptr<Record>> records,
                                                 std::span<const NoteId> removed);

}  // namespace datanotes
