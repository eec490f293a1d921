#pragma once

#include <string>
#include <vector>

// What the time guard is asked about, and what it answers.
namespace datanotes {

// A table's time columns, and the names under which SQL can reach that table.
struct TimeColumns {
  std::vector<std::string> table_names;
  std::string version;    // "version", or "_version" if the user has such a column.
  std::string timestamp;  // Likewise.
};

// What a statement does with a column, where that depends on its affinity or collation.
struct ColumnUses {
  bool equated = false;  // By =, IN, DISTINCT and the like.
  bool ranged = false;   // By <, BETWEEN and the like.
  bool sorted = false;   // By ORDER BY, GROUP BY, min or max.
  bool stored = false;   // As a result of a subquery, or in a table.
};

inline constexpr ColumnUses kEveryUse{true, true, true, true};

}  // namespace datanotes
