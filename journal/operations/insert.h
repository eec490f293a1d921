#pragma once

#include "journal/operations/row_write.h"

namespace datanotes {

// INSERT of one row, with its defaults, identities and file name.
// Gives the row's note. With kReplace, a row that has one of the unique values is updated instead.
NoteId InsertRow(Edits& edits, const Table& table, const RowValues& values, OnConflict conflict);

}  // namespace datanotes
