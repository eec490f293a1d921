#pragma once

#include <memory>
#include <optional>
#include <string>

#include "journal/capture/journal.h"
#include "journal/commit/draft.h"

namespace datanotes {

// A vault as one connection sees it: its transaction, and the state that its statements read.
// One thread at a time.
class Database {
 public:
  // The transaction's state, else the one that an unfinished statement holds, else a fresh one.
  Snapshot Read();
  // The same for history and the feed: throws if the store cannot be used.
  Snapshot ReadWithStore();
  Journal& journal();

  // The open transaction's work, or null.
  const Draft* draft() const;
};

}  // namespace datanotes
