#pragma once

#include <functional>
#include <string_view>

#include "journal/store/sqlite_api.h"

// An IN whose whole list xFilter gets. Taken item by item, SQLite would test each row again without
// the list's affinity and collation, and drop some.
namespace datanotes {

void ForEachItem(sqlite3_value* list, const std::function<void(sqlite3_value*)>& visit);

// Starts each `idxStr` that is given to ListsCompareAsDeclared, which notes its answer there.
inline constexpr std::string_view kPlanPrefix = "?";

// SQLite names the column's collation for every IN, even where the list brings its own, as in
// `IN (SELECT t COLLATE NOCASE …)` or an OR that it has turned into an IN. False if the statement
// that runs `plan` may have such a list, whose texts then say nothing of the rows.
bool ListsCompareAsDeclared(sqlite3* connection, const char* plan);

}  // namespace datanotes
