#pragma once

#include "journal/store/records.h"
#include "journal/store/statement.h"

// Records from the rows of queries.
namespace datanotes {

// From `SELECT * FROM states` and `SELECT * FROM commits`.
State DecodeState(const Statement& row);
Commit DecodeCommit(const Statement& row);
// From a query of notes alone.
inline NoteId DecodeNoteId(const Statement& row) { return static_cast<NoteId>(row.Integer(0)); }

}  // namespace datanotes
