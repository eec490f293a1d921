#include "journal/store/texts/pack_cache.h"

#include <utility>

namespace datanotes {
namespace {

constexpr size_t kPackCacheBytes = size_t{32} << 20;

}  // namespace

std::shared_ptr<const Pack> PackCache::Find(PackId id) {
  const MutexLock lock(mutex_);
  const auto found = packs_.find(id);
  return found != packs_.end() ? found->second : nullptr;
}

void PackCache::Add(PackId id, std::shared_ptr<const Pack> pack) {
  const size_t memory = pack->memory();
  const MutexLock lock(mutex_);
  if (memory > kPackCacheBytes || packs_.contains(id)) return;
  while (memory_ + memory > kPackCacheBytes) EvictOne();
  packs_.emplace(id, std::move(pack));
  ids_.push_back(id);
  memory_ += memory;
}

void PackCache::Clear() {
  const MutexLock lock(mutex_);
  packs_.clear();
  ids_.clear();
  memory_ = 0;
}

void PackCache::Validate(int64_t collections) {
  if (collections_.exchange(collections) != collections) Clear();
}

void PackCache::EvictOne() {
  std::swap(ids_[random_() % ids_.size()], ids_.back());
  memory_ -= packs_.extract(ids_.back()).mapped()->memory();
  ids_.pop_back();
}

}  // namespace datanotes
