#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>

#include "base/mutex.h"
#include "journal/home/home.h"
#include "journal/items/item_kinds.h"
#include "journal/items/item_view.h"

namespace datanotes {

// The items of one vault, for all connections of a process. Each kind is read on its first use, and
// kept in a file beside the cache. Such a file says which texts it is of, so it is never stale, and
// can be deleted or damaged at no cost but time. Thread-safe.
class ItemCache {
 public:
  enum class Time : uint8_t { kPresent, kDraft, kPast };

  std::shared_ptr<const ItemView> View(ItemKind kind, const Snapshot& snapshot, Time time,
                                       const Home& home);
  // That of some recent state, for estimates. Null before the first.
  std::shared_ptr<const ItemView> Latest(ItemKind kind);
  // Whether to read so many more files for one lookup, and not all of them for a first view.
  bool ReadsAlone(ItemKind kind, const Snapshot& snapshot, size_t files);

 private:
  struct Views {
    std::shared_ptr<const ItemView> latest;
    // Newest first. A subquery asks once a row, and connections may read different states.
    std::deque<std::shared_ptr<const ItemView>> recent;
    size_t read_alone = 0;
  };

  Views& Of(ItemKind kind) REQUIRES(mutex_) { return views_.at(static_cast<size_t>(kind)); }

  Mutex mutex_;  // Not held while anything is read.
  std::array<Views, kItemKinds> views_ GUARDED_BY(mutex_);
};

}  // namespace datanotes
