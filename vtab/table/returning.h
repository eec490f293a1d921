#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "journal/sqlite/api.h"

namespace datanotes {

struct NoteTable;

// For a virtual table, SQLite answers INSERT … RETURNING from the values that were given. It knows
// nothing of ids, paths, defaults or conversions, so a statement that asks for one is refused.
class ReturningGuard {
 public:
  // Throws if the running INSERT returns the rowid, or a field that is not `stored_as_given`.
  void Check(const NoteTable& table, const std::function<bool(size_t field)>& stored_as_given);

 private:
  std::string sql_;             // The last statement that was read, since each of its rows asks.
  std::vector<size_t> fields_;  // Those that it returns.
};

}  // namespace datanotes
