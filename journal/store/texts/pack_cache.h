#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <random>
#include <unordered_map>
#include <vector>

#include "base/mutex.h"
#include "journal/store/texts/pack.h"

namespace datanotes {

// Decompressed packs, within a fixed amount of memory. It evicts at random: evicting the least
// recently used would miss every time on a repeated scan that does not quite fit. Thread-safe.
// NOLINTNEXTLINE(bugprone-random-generator-seed): any sequence will do.
class PackCache {
 public:
  // Null if it is not here.
  std::shared_ptr<const Pack> Find(PackId id);
  void Add(PackId id, std::shared_ptr<const Pack> pack);
  // For a pack whose text has been superseded. It stays for the readers of that change, and goes
  // after some more have been retired, or else many edits would crowd out the present texts.
  void Retire(PackId id);
  void Clear();
  // Clears it unless the store's count of collections is as it was at the last call. What the
  // collector frees in another process may be read from here, but nothing may be built on it.
  void Validate(int64_t collections);

 private:
  struct Entry {
    std::shared_ptr<const Pack> pack;
    size_t place;  // In `ids_`.
  };

  void Evict(PackId id) REQUIRES(mutex_);

  Mutex mutex_;
  std::unordered_map<PackId, Entry> packs_ GUARDED_BY(mutex_);
  std::vector<PackId> ids_ GUARDED_BY(mutex_);
  std::deque<PackId> retired_ GUARDED_BY(mutex_);
  size_t memory_ GUARDED_BY(mutex_) = 0;
  std::atomic<int64_t> collections_ = 0;
  std::minstd_rand random_ GUARDED_BY(mutex_);
};

}  // namespace datanotes
