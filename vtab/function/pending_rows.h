#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_set>

namespace datanotes {

// The rows that an UPDATE or a DELETE has yet to write. SQLite does not tell a table which row is
// the last, but it asks for all of their rowids before it writes one. A condition or an OR may ask
// for other rows' too, and then asks once more for these. So they are the ones asked for most
// often.
class PendingRows {
 public:
  // A cursor has been asked `times` times since it came to this row.
  void Asked(int64_t rowid, size_t times) {
    if (times > most_times_) {
      most_times_ = times;
      rowids_ = std::unordered_set<int64_t>();
    }
    if (times == most_times_) rowids_.insert(rowid);
  }

  void Written(int64_t rowid) { rowids_.erase(rowid); }
  bool empty() const { return rowids_.empty(); }

 private:
  size_t most_times_ = 0;
  std::unordered_set<int64_t> rowids_;
};

}  // namespace datanotes
