#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "journal/operations/tables/definition/table_rule.h"
#include "vault/note/value.h"

namespace datanotes {

// A column list, parted into what SQLite can parse and report, and what it cannot.
struct SqlColumnList {
  struct Entry {
    std::string name;
    ValueType type;
    std::string comment;
    bool exact = false;     // It has COLLATE BINARY.
    bool typed = false;     // Its type is given.
    bool numbered = false;  // It says AUTOINCREMENT, SERIAL or the like.
    bool deferred = false;  // Its reference is DEFERRABLE INITIALLY DEFERRED.
  };
  std::vector<Entry> columns;
  std::vector<TableRule> rules;  // Its CHECKs and composite unique keys.
  std::string for_sqlite;  // The list without types, comments and CHECKs. One list and no more.
};

// Throws, naming the way that works, at a clause that SQLite would accept and we would not enforce.
SqlColumnList PartColumnList(std::string_view table, std::string_view sql);

}  // namespace datanotes
