#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "journal/columns/coded_column.h"
#include "journal/items/extractor.h"
#include "journal/snapshot/keys.h"

namespace datanotes {

// All that a file's items depend on, beside the other files and the metastore.
struct ItemSource {
  uint64_t text = 0;
  uint64_t place = 0;  // Its path and, for links, its table.
  NoteId note = 0;
  LookupKey name = 0;  // For links: what those by its name are filed under.

  bool operator==(const ItemSource&) const = default;
};

ItemSource SourceOf(const Extractor& extractor, const Snapshot& snapshot, const NoteRef& file);

class ItemBlock;

// A block, less the files that have changed since.
struct ItemLayer {
  std::shared_ptr<const ItemBlock> block;
  std::vector<uint32_t> hidden;  // Slots, ascending.
};

// The items of some files, in path order, as coded columns in one block of bytes, which can be a
// cache file. Each file has a slot, even if it has no items. Immutable and thread-safe.
class ItemBlock {
 public:
  // Throws kCorrupt unless the bytes have a sound shape.
  ItemBlock(const Extractor& extractor, std::string bytes);

  // Reads the files, on all cores if they are many.
  static std::shared_ptr<const ItemBlock> Extract(const Extractor& extractor,
                                                  const Snapshot& snapshot,
                                                  std::vector<NoteRef> files);
  // What the layers show, without reading any file again.
  static std::shared_ptr<const ItemBlock> Merge(const Extractor& extractor,
                                                std::span<const ItemLayer> layers);

  const std::string& bytes() const { return bytes_; }
  uint32_t size() const { return starts_.back(); }
  const CodedColumn& column(size_t stored) const { return *columns_[stored]; }

  std::span<const ItemSource> sources() const { return sources_; }
  std::optional<uint32_t> SlotOf(NoteId note) const;
  // A slot's rows run up to the first of the next.
  uint32_t FirstRow(uint32_t slot) const { return starts_[slot]; }
  uint32_t SlotOfRow(uint32_t row) const;

 private:
  std::string bytes_;
  std::span<const ItemSource> sources_;
  std::span<const uint32_t> starts_;
  std::vector<std::unique_ptr<const CodedColumn>> columns_;
  std::vector<uint32_t> slots_;  // A hash table by note, of each slot plus one.
};

}  // namespace datanotes
