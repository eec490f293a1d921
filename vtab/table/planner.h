#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "vtab/table/layout.h"

namespace datanotes {

// What xBestIndex settles for xFilter.
struct ScanPlan {
  // A condition whose operand xFilter gets, in this order.
  struct Term {
    int field = 0;    // -1 is the rowid.
    int op = 0;       // SQLITE_INDEX_CONSTRAINT_….
    bool in = false;  // The operand is the whole list of an IN.
    bool ignored = false;
  };

  struct Order {
    int field = 0;  // Likewise.
    bool descending = false;
  };

  enum class Time : uint8_t {
    kPresent,
    kUnsure,  // A time column is used, in a way that SQLite has not shown us.
    kVersions,
    kTimestamp,
    // These plans run only if there is no other, and then say what is wrong.
    kUnusable,
    kTimestampRange,
    kBoth,
  };

  std::vector<Term> terms;
  Time time = Time::kPresent;
  std::vector<Order> order;  // Rows that it leaves tied are in path order.
};

// xBestIndex.
void ChoosePlan(NoteTable& table, sqlite3_index_info& info);

// From xFilter's `idxStr`.
ScanPlan ParsePlan(std::string_view text);

}  // namespace datanotes
