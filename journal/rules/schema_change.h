#pragma once

#include <vector>

#include "journal/snapshot/snapshot.h"

// What a new catalog means to the rules.
namespace datanotes {

// Whether a row of `table`, which is of `after`, has the same cells and column rules in both.
bool SameColumns(const Catalog& before, const Catalog& after, const Table& table);

// The tables of `after` whose rules, or the columns that those read, differ from `before`.
std::vector<const Table*> TablesToRecheck(const Catalog& before, const Catalog& after);

// The files that are no rows and that the new catalog alone makes something else: archived or no
// longer so, or with a `table:` key that has gained or lost its meaning.
std::vector<NoteId> ReclassedFiles(const Snapshot& before, const Snapshot& after);

}  // namespace datanotes
