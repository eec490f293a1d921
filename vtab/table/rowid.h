#pragma once

#include <cstdint>
#include <optional>

#include "journal/snapshot/snapshot.h"
#include "journal/snapshot/table_rows.h"

// A present row's rowid is its note or, where the table has one, its INTEGER PRIMARY KEY. If that
// is missing or repeated, the note stands in for it, far below zero. A past row's rowid also tells
// its point in time, since SQLite drops rows of equal rowids from an OR.
namespace datanotes {

int64_t RowidOf(const Snapshot& snapshot, const Table& table, const NoteRef& row);
// Nullopt if no present row of the table has it.
std::optional<NoteRef> RowWithRowid(const Snapshot& snapshot, const Table& table, int64_t rowid);

// `tag` is TimeWalk's. The rowids of one point are in the order of their notes.
int64_t PastRowid(const Table& table, int64_t tag, NoteId note);
bool IsPastRowid(const Table& table, int64_t rowid);

// Whether the present rows of a numbered table, sorted by key and then by note, are in the order of
// their rowids. It may say no when they are.
bool RowidsFollowKeys(const Snapshot& snapshot, const Table& table, const TableRows& rows);

}  // namespace datanotes
