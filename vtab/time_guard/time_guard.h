#pragma once

#include <string>
#include <vector>

#include "journal/sqlite/api.h"

namespace datanotes {

// A table's time columns, and the names under which SQL can reach that table.
struct TimeColumns {
  std::vector<std::string> table_names;
  std::string version;    // "version", or "_version" if the user has such a column.
  std::string timestamp;  // Likewise.
};

// SQLite keeps many conditions from a virtual table, so a scan that uses a time column and was
// given no condition on it cannot tell "the present, please" from `WHERE version + 0 = 5`. This
// reads the running statements, and the views and triggers that they reach, and throws an error
// that shows the form to use unless each such use is harmless. When unsure, it throws.
void RequireHarmlessUse(sqlite3* connection, const TimeColumns& columns);

// What a statement does with a column, where that depends on its affinity or collation.
struct ColumnUses {
  bool equated = false;  // By =, IN, DISTINCT and the like.
  bool ranged = false;   // By <, BETWEEN and the like.
  bool sorted = false;   // By ORDER BY, GROUP BY, min or max.
  bool stored = false;   // As a result of a subquery, or in a table.
};

inline constexpr ColumnUses kEveryUse{true, true, true, true};

// What the running statement does with a column of a table-valued function. When unsure, all.
ColumnUses FindColumnUses(sqlite3* connection, const std::string& function,
                          const std::string& column);

// False only if no running statement, view or trigger has an outer join.
bool MayRunOuterJoin(sqlite3* connection);

}  // namespace datanotes
