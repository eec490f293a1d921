#pragma once

#include <cstdint>
#include <span>

#include "vtab/function/layout.h"

namespace datanotes {

// What FunctionTable::read keeps of a value.
uint64_t DigestCell(const Cell& cell);

// Carries out xUpdate for a function that has `writes`, and gives the rowid of an insert.
int64_t WriteListRow(FunctionTable& table, std::span<sqlite3_value*> values);

}  // namespace datanotes
