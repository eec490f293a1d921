#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "journal/columns/coded_column.h"
#include "journal/sqlite/values.h"

namespace datanotes {

// Gives SQLite the cells of a long scan. Each takes a few reads of memory far apart, so those of a
// run of rows are made at once, and their waits overlap.
class ReadAhead {
 public:
  // Call it whenever the scan gets other rows. Those below `size` lie in coded columns that outlast
  // the statement.
  void Restart(std::span<const uint32_t> rows, uint32_t size, size_t columns) {
    rows_ = rows;
    size_ = size;
    runs_.assign(rows.size() > kRun ? columns : 0, Run());
  }

  // Not the first few, after which most joins and every EXISTS stop.
  bool Serves(size_t at) const { return at >= kRun && rows_[at] < size_; }

  // `coded()` is the column.
  template <typename Coded>
  void Give(sqlite3_context* context, size_t column, size_t at, const Coded& coded) {
    Run& run = runs_[column];
    if (at >= run.end) Fill(run, coded(), at);
    const uint32_t code = run.codes[at - run.first];
    if (code != run.repeated) return SetResult(context, run.column->Decode(code), SQLITE_STATIC);
    sqlite3_result_text(context, run.repeated_text, -1, SQLITE_STATIC);
  }

 private:
  static constexpr size_t kRun = 64;

  struct Run {
    const CodedColumn* column = nullptr;
    size_t first = 0;
    size_t end = 0;
    // The code of a text without a NUL that is at both ends of the run, as in a GROUP BY.
    uint32_t repeated = UINT32_MAX;
    const char* repeated_text = nullptr;
    std::array<uint32_t, kRun> codes{};
  };

  void Fill(Run& run, const CodedColumn& column, size_t at) const;

  std::span<const uint32_t> rows_;
  uint32_t size_ = 0;
  std::vector<Run> runs_;  // By column.
};

}  // namespace datanotes
