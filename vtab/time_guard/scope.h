#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "journal/sqlite/tokens.h"

// What the names in a query mean.
namespace datanotes {

// A scan is one place where a statement reads the table in question; they are numbered from 0.
// These are the scans whose `version` or `timestamp` a value is made from.
using Scans = std::set<size_t>;

// A column of a table or a query.
struct FlowColumn {
  std::string name;  // If it is not `named`, the text of its expression.
  Scans scans;
  bool named = true;
  bool starred = true;  // `table.*` includes it.
  bool merged = false;  // USING or NATURAL made it one with an earlier column.
};

using FlowColumns = std::vector<FlowColumn>;

// One table, function or subquery of a FROM clause.
struct FromItem {
  std::string name;
  std::string_view spelling;  // Of the name, in the SQL.
  FlowColumns columns;
  std::optional<size_t> scan;
  Tokens arguments;
  std::vector<Tokens> on;  // The conditions of the joins that end with it.
  bool outer = false;   // It is the right side of a LEFT JOIN, which only its own ON can constrain.
  bool opaque = false;  // SQLite may keep any condition from it.
  size_t uses = 0;      // How often a name has meant one of its columns.
};

// The tables of one WITH clause.
struct CommonTables {
  struct Entry {
    std::string name;
    Tokens columns;
    Tokens query;
    bool open = false;  // Its query is being read.
    bool recursive = false;
  };
  std::vector<Entry> entries;
  CommonTables* outer = nullptr;
};

// [[schema.]table.]column
struct ColumnName {
  std::string_view table;
  std::string_view column;
  size_t length = 0;  // In tokens; 0 if they start with no such name.
};

ColumnName ReadColumnReference(Tokens tokens);

// One SELECT, UPDATE or DELETE.
struct Scope {
  Scope* outer = nullptr;  // The query whose columns a correlated name means.
  CommonTables* common = nullptr;
  std::string schema;  // Of the view or trigger that it is in, unless that is temp.
  std::vector<FromItem> items;
  FlowColumns aliases;  // Its results and windows.
  bool shows = false;   // Its results go straight to the host.

  // A scope for a query inside this one, and one for a table in this one's FROM clause.
  Scope Inner() { return {.outer = this, .common = common, .schema = schema}; }
  Scope Beside() const { return {.outer = outer, .common = common, .schema = schema}; }

  // Counts a use. Where it is unclear what the name means, it errs towards more scans.
  Scans Resolve(const ColumnName& name);
  // The item of this scope whose time column `tokens` is, exactly. Null if there is none.
  FromItem* TimeColumnOwner(Tokens tokens);
  // Of the items of this scope and those around it.
  size_t Uses() const;
};

}  // namespace datanotes
