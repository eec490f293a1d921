#include "journal/snapshot/sifted_walk.h"

#include <algorithm>
#include <cstdint>

#include "base/progress.h"
#include "platform/parallel.h"

namespace datanotes {

std::optional<NoteRef> SiftedWalk::Next() {
  if (!test_) return files_.Next();
  while (given_ < batch_.size() || SiftMore()) {
    if (Sifted& next = batch_[given_++]; next.passes) return std::move(next.file);
  }
  return std::nullopt;
}

bool SiftedWalk::SiftMore() {
  constexpr size_t kMostFiles = 900;
  // The texts that pass are read again, and should then still be in the store's cache.
  constexpr int64_t kMostBytes = int64_t{4} << 20;
  constexpr int64_t kBytesPerTurn = int64_t{128} << 10;
  const size_t wanted = std::clamp<size_t>(2 * batch_.size(), 1, kMostFiles);
  batch_.clear();
  given_ = 0;
  int64_t bytes = 0;
  while (batch_.size() < wanted && bytes < kMostBytes) {
    auto file = files_.Next();
    if (!file) break;
    if (file->kind() == NoteKind::kNote) bytes += file->header().stamp.size;
    batch_.push_back({*std::move(file)});
  }
  const auto turns = static_cast<size_t>(bytes / kBytesPerTurn + 1);
  ParallelFor("reading notes", batch_.size(), batch_.size() / turns + 1, [&](size_t i) {
    CheckInterrupt();  // A note of the past has no size to go by.
    batch_[i].passes = test_(batch_[i].file);
  });
  return !batch_.empty();
}

}  // namespace datanotes
