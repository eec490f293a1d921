#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vault/note/value.h"

namespace datanotes {

// A column list, parted into what SQLite can parse and report, and what it cannot.
struct SqlColumnList {
  struct Entry {
    std::string name;
    ValueType type;
    std::string comment;
    bool exact = false;  // It has COLLATE BINARY.
  };
  std::vector<Entry> columns;
  std::string for_sqlite;  // The list without types and comments. It is one list and no more.
};

// Throws, naming the way that works, at a clause that SQLite would accept and we would not enforce.
SqlColumnList PartColumnList(std::string_view sql);

}  // namespace datanotes
