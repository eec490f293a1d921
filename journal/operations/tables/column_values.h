#pragma once

#include <cstddef>
#include <span>

#include "journal/draft/edits.h"

// Brings the rows of a table in step with columns that have just been declared or changed. `table`
// is of edits.now().
namespace datanotes {

// Gives each row that has no value in one of these columns its default.
void FillDefaults(Edits& edits, const Table& table, std::span<const size_t> columns);

// Numbers each row that has nothing under its INTEGER PRIMARY KEY, in path order.
void FillNumbers(Edits& edits, const Table& table);

// Writes what follows from the definition alone: generated values, identities, the keys of dense
// columns, and the links back of an `inverse`.
void FillComputed(Edits& edits, const Table& table, std::span<const size_t> columns);

// Writes each generated value that is out of step. Here and below, a note whose front matter is
// broken is left as it is.
void RegenerateRows(Edits& edits, const Table& table);

// Adds the links back that either side of a pair lacks, if the column has an inverse.
void CompleteInverse(Edits& edits, const Table& table, size_t column);

// Makes the inverse of a column say just what that column does.
void MirrorColumn(Edits& edits, const Table& table, size_t column);

// Writes each row's file name under a column that is about to lose `identity: filename`, and would
// otherwise lose its values.
void WriteFileNames(Edits& edits, const Table& table, size_t column);

// Rewrites each value of a column that had the type `old` as one of its present type. A value that
// is none stays, for the rules to refuse.
void ConvertValues(Edits& edits, const Table& table, size_t column, const ValueType& old);

}  // namespace datanotes
