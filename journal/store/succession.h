#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "journal/store/records.h"
#include "journal/store/store.h"

// Fitting a history that was built aside, the `heir`, to take an old one's place.
namespace datanotes {

// The indexes by note and by path are made much faster at once than state by state, and recording a
// commit reads neither. The first call gives what the second needs.
std::vector<std::string> DropNoteIndexes(Store& heir);
void RestoreNoteIndexes(Store& heir, const std::vector<std::string>& definitions);

// The last moment at which a note that has been erased had this path, if one ever did.
std::optional<Instant> ErasedAt(Store& store, std::string_view path);

// Call the rest inside the heir's Store::Write, once all its commits are in it.

// Gives each of these present notes its origin, in the past too, so that a row has one id in all
// its versions. A note that is gone, and would then share an id with one of them, gets another.
void SetOrigins(Store& heir, const std::unordered_map<NoteId, uint64_t>& origins);

// An identity for a dropped table of which the heir knows nothing else.
TableId AddDroppedTable(Store& heir, const std::string& name);

// Hands on what must not start again: erasures, key counters and the numbering of events. `tables`
// gives the heir's identity for each of the old one's.
void CarryCounters(Store& old, Store& heir, const std::map<TableId, TableId>& tables);

}  // namespace datanotes
