#pragma once

#include <span>

#include "vtab/table/layout.h"

namespace datanotes {

// xUpdate: one row of an INSERT, UPDATE or DELETE. Sets `rowid` on an insert.
void WriteNoteRow(NoteTable& table, std::span<sqlite3_value*> values, sqlite3_int64& rowid);

}  // namespace datanotes
