#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "base/progress.h"
#include "journal/snapshot/snapshot.h"
#include "vtab/function/function.h"

namespace datanotes {

// Rows that come file by file, each file giving any number of them.
class RowsByFile : public Rows {
 public:
  RowsByFile(Snapshot snapshot, std::vector<NoteRef> files)
      : snapshot_(std::move(snapshot)), files_(std::move(files)) {}

  bool Next() final {
    for (++item_; item_ >= count_; item_ = 0) {
      if (opened_ == files_.size()) return false;
      CheckInterrupt();
      ++opened_;
      count_ = Open();
    }
    return true;
  }

 protected:
  // Prepares the rows of file(), and counts them.
  virtual size_t Open() = 0;

  const Snapshot& snapshot() const { return snapshot_; }
  const NoteRef& file() const { return files_[opened_ - 1]; }
  size_t item() const { return item_; }

 private:
  Snapshot snapshot_;
  std::vector<NoteRef> files_;
  size_t opened_ = 0;
  size_t count_ = 0;
  size_t item_ = 0;
};

// The files that may meet the lookups of `path` or `name`, in path order.
std::vector<NoteRef> FilesToList(const Snapshot& snapshot, const Lookups& lookups);

}  // namespace datanotes
