#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>

#include "journal/columns/coded_column.h"
#include "journal/snapshot/keys.h"
#include "journal/snapshot/note_ref.h"

namespace datanotes {

// The whole vault at one commit, as columns in one block of bytes, which is also the cache file.
// Each note has a slot: its place, counting through the segments. Immutable once shared.
class VaultColumns {
 public:
  // Where a key is filed.
  struct Filing {
    LookupKey key;
    uint32_t slot;
  };

  // Throws kCorrupt unless the bytes have a sound shape.
  explicit VaultColumns(std::string bytes);

  // Lays out `notes`, which are sorted by table and then by path. `filings` has all their keys.
  static std::string Encode(const Head& head, const Catalog& catalog,
                            std::span<const NoteRef> notes, std::span<const Filing> filings);
  // Notes each slot's number of problems. Call it before this is shared.
  void SetProblemCount(uint32_t slot, size_t count);

  const std::string& bytes() const { return bytes_; }
  const Head& head() const { return *head_; }
  uint32_t size() const { return size_; }
  const std::deque<Segment>& segments() const { return segments_; }
  const Segment* FindSegment(TableId table) const;
  NoteRef At(uint32_t slot) const;
  std::span<const Filing> filings() const { return filings_; }

  template <typename Visitor>
  void ForEachSlot(LookupKey key, const Visitor& visit) const {
    const size_t bucket = key & (buckets_.size() - 2);
    for (uint32_t i = buckets_[bucket]; i < buckets_[bucket + 1]; ++i) {
      if (filings_[i].key == key) visit(filings_[i].slot);
    }
  }

 private:
  std::string bytes_;
  const Head* head_ = nullptr;
  uint32_t size_ = 0;
  std::deque<Segment> segments_;
  // Where each bucket's filings start, and then their end. The buckets are a power of two.
  std::span<const uint32_t> buckets_;
  std::span<const Filing> filings_;
};

}  // namespace datanotes
