#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "base/error.h"
#include "journal/snapshot/snapshot.h"

namespace datanotes {

// The metastore is broken or has vanished. Nothing is recorded meanwhile, since that would delete
// every row, but the notes can still be read.
class TablesUnknown : public Error {
 public:
  TablesUnknown(const Error& cause, bool vanished, std::function<Snapshot()> read_notes)
      : Error(cause),
        vanished_(vanished),
        read_notes_(std::make_shared<std::function<Snapshot()>>(std::move(read_notes))) {}

  bool vanished() const { return vanished_; }
  // The vault as it is now, with no tables and unrecorded. Its Engine must still be open.
  Snapshot ReadNotes() const { return (*read_notes_)(); }

 private:
  bool vanished_;
  std::shared_ptr<const std::function<Snapshot()>> read_notes_;
};

}  // namespace datanotes
