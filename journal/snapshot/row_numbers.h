#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "journal/snapshot/snapshot.h"

// Numbering the rows of a table that has an INTEGER PRIMARY KEY. A number is retired, never to be
// given again, when its row leaves the table, or when a note in the table's archive holds it.
namespace datanotes {

// The highest of each table.
using RetiredNumbers = std::map<TableId, int64_t>;

// Raises `retired` by what a change of these notes, and of the catalog, retires.
void RetireNumbers(const Snapshot& before, const Snapshot& after, std::span<const NoteId> changed,
                   RetiredNumbers& retired);

// One more than any number that a row has, or that the store or `uncommitted` has retired. Costs
// the same at any size.
int64_t NextNumber(const Snapshot& snapshot, const Table& table, const RetiredNumbers& uncommitted);

}  // namespace datanotes
