#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "vtab/table/layout.h"

namespace datanotes {

// xUpdate: one row of an INSERT, UPDATE or DELETE. Sets `rowid` on an insert.
void WriteNoteRow(NoteTable& table, std::span<sqlite3_value*> values, sqlite3_int64& rowid);

// For a virtual table, SQLite answers INSERT … RETURNING from the values that were given. It knows
// nothing of ids, paths, defaults or conversions, so a statement that asks for one is refused.
// Throws if the running INSERT returns the rowid, or a field that is not `stored_as_given`.
void CheckReturning(NoteTable& table, const std::function<bool(size_t field)>& stored_as_given);

}  // namespace datanotes
