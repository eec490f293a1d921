#pragma once

#include <functional>
#include <string_view>

#include "journal/sqlite/api.h"

// An IN whose whole list xFilter gets. Taken item by item, SQLite would test each row again without
// the list's affinity and collation, and drop some.
namespace datanotes {

void ForEachItem(sqlite3_value* list, const std::function<void(sqlite3_value*)>& visit);

// Starts each `idxStr` that is given to the functions below, which note there what they have
// learnt of its statement.
inline constexpr std::string_view kPlanPrefix = "???";

// SQLite names the column's collation for every IN, even where the list brings its own, as in
// `IN (SELECT t COLLATE NOCASE …)` or an OR that it has turned into an IN. False if the statement
// that runs `plan` may have such a list, whose texts then say nothing of the rows.
bool ListsCompareAsDeclared(sqlite3* connection, const char* plan);

// Whether the statement ends in an ORDER BY with NULLS or COLLATE, of which no table is told.
bool SortsUntold(sqlite3* connection, const char* plan);

// The parts of a row value, as in `(a, b) IN (SELECT …)`, do come item by item, and look like any
// other operand. Call it with each operand of a text column that is no list. Throws, showing the
// form to use, if the statement has such a one whose collation or affinity SQLite would lose.
void RequireSoundRowValue(sqlite3* connection, const char* plan, std::string_view column,
                          sqlite3_value* operand);

}  // namespace datanotes
