#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "journal/sqlite/tokens.h"

// CHECKs and keys on their way into the metastore.
namespace datanotes {

// The maps of a table's entry that hold them, by name.
inline constexpr const char* kFilterRules = "constraints";
inline constexpr const char* kSqlRules = "checks";
inline constexpr const char* kKeyRules = "keys";

struct TableRule {
  const char* map = kSqlRules;
  std::string name;
  bool named = true;  // By the user. A name of ours gets a number if it is taken.
  Json value;
};

// The rule for CHECK (`expression`) in the table that is called `table`.
TableRule CheckFromSql(std::string_view table, Tokens expression);
// The rule for UNIQUE (`columns`).
TableRule KeyFromSql(Tokens columns);

// A JSON filter, an SQL expression, or a CHECK, UNIQUE or PRIMARY KEY clause. A primary key has its
// own name in place of `name`.
TableRule ParseRule(std::string_view table, const std::string& name, const std::string& text);

// The map of a table's entry that has a rule of this name; null if none does.
const char* MapOfRule(const Json& entry, const std::string& name);

// The name that we give to a CHECK in the definition of a column or table.
std::string CheckNameOf(std::string_view owner);
// Whether AddRule might have made `name` of that.
bool IsCheckNameOf(std::string_view owner, std::string_view name);

// Throws if the user's name for it is taken, or is no name.
void AddRule(Json& entry, const TableRule& rule);

}  // namespace datanotes
