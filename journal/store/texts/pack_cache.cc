#include "journal/store/texts/pack_cache.h"

#include <utility>

namespace datanotes {
namespace {

constexpr size_t kPackCacheBytes = size_t{32} << 20;
constexpr size_t kMostRetired = 256;

}  // namespace

std::shared_ptr<const Pack> PackCache::Find(PackId id) {
  const MutexLock lock(mutex_);
  const auto found = packs_.find(id);
  return found != packs_.end() ? found->second.pack : nullptr;
}

void PackCache::Add(PackId id, std::shared_ptr<const Pack> pack) {
  const size_t memory = pack->memory();
  const MutexLock lock(mutex_);
  if (memory > kPackCacheBytes || packs_.contains(id)) return;
  while (memory_ + memory > kPackCacheBytes) Evict(ids_[random_() % ids_.size()]);
  packs_.emplace(id, Entry{std::move(pack), ids_.size()});
  ids_.push_back(id);
  memory_ += memory;
}

void PackCache::Retire(PackId id) {
  const MutexLock lock(mutex_);
  retired_.push_back(id);
  if (retired_.size() <= kMostRetired) return;
  Evict(retired_.front());
  retired_.pop_front();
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

void PackCache::Evict(PackId id) {
  const auto found = packs_.find(id);
  if (found == packs_.end()) return;
  const size_t place = found->second.place;
  ids_[place] = ids_.back();
  packs_.at(ids_[place]).place = place;
  ids_.pop_back();
  memory_ -= found->second.pack->memory();
  packs_.erase(found);
}

}  // namespace datanotes
