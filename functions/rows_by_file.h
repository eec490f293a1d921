#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "base/progress.h"
#include "journal/snapshot/file_walk.h"
#include "journal/snapshot/sifted_walk.h"
#include "journal/snapshot/snapshot.h"
#include "vtab/function/function.h"

namespace datanotes {

// Rows that come file by file, each file giving any number of them.
class RowsByFile : public Rows {
 public:
  // A file that fails `test` has no rows.
  RowsByFile(Snapshot snapshot, FileWalk files, SiftedWalk::Test test = nullptr)
      : snapshot_(std::move(snapshot)), files_(std::move(files), std::move(test)) {}

  bool Next() final {
    for (++item_; item_ >= count_; item_ = 0) {
      file_ = files_.Next();
      if (!file_) return false;
      count_ = Open();
      if (count_ == 0) CheckInterrupt();  // SQLite checks after each row.
    }
    return true;
  }

 protected:
  // Prepares the rows of file(), and counts them.
  virtual size_t Open() = 0;

  const Snapshot& snapshot() const { return snapshot_; }
  const NoteRef& file() const { return file_.value(); }
  size_t item() const { return item_; }

 private:
  Snapshot snapshot_;
  SiftedWalk files_;
  std::optional<NoteRef> file_;
  size_t count_ = 0;
  size_t item_ = 0;
};

// The files that may meet the hints for `path` or `name`, in path order.
FileWalk FilesToList(const Snapshot& snapshot, const Lookups& lookups);

}  // namespace datanotes
