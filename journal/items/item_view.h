#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "journal/items/item_block.h"

namespace datanotes {

// A digest of the metastore by which links are resolved; 0 for any other kind.
uint64_t RulesOf(const Extractor& extractor, const Snapshot& snapshot);

// The items of one kind in one snapshot: a large block, and ever smaller ones of the files that
// have changed since. A layer is merged into the one below as it nears its size, so a change costs
// little at any size, however many came before. Immutable, thread-safe, and keeps no snapshot
// alive.
class ItemView {
 public:
  // A row, with its layer in the top bits.
  using Position = uint32_t;
  static constexpr unsigned kRowBits = 28;
  static uint32_t RowOf(Position position) { return position % (1U << kRowBits); }

  // Of just the files in `block`. That may be from any time, if it is only to be caught up.
  ItemView(const Extractor& extractor, std::shared_ptr<const ItemBlock> block, uint64_t rules = 0);

  // That of all of `snapshot`, for which only the files that differ are read.
  ItemView CaughtUp(const Snapshot& snapshot) const;
  // The same as one block, which is then taken to be saved.
  ItemView Merged() const;
  bool IsOf(const Snapshot& snapshot) const { return mark_ && snapshot.IsAt(*mark_); }

  const Extractor& extractor() const { return *extractor_; }
  std::span<const ItemLayer> layers() const { return layers_; }
  uint64_t rules() const { return rules_; }
  // How many files have been read or dropped since it was one saved block.
  size_t unsaved() const { return unsaved_; }

  Cell cell(Position position, size_t stored) const {
    return BlockOf(position).column(stored).cell(RowOf(position));
  }
  int64_t Rowid(Position position) const;

 private:
  class Difference;

  const ItemBlock& BlockOf(Position position) const { return *layers_[position >> kRowBits].block; }
  void MergeSmallLayers();

  const Extractor* extractor_;
  std::vector<ItemLayer> layers_;  // At least one. A file shows in no more than one.
  uint64_t rules_;
  std::shared_ptr<const SnapshotMark> mark_;
  size_t unsaved_ = 0;
};

}  // namespace datanotes
