#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "journal/snapshot/snapshot.h"
#include "vault/filter/filter.h"

namespace datanotes {

// The file that `target`, linked from the note at `from`, names: relative to that note, else from
// the vault's root, else by the end of its path. A live row of `preferred` wins over the rest.
std::optional<NoteRef> Resolve(const Snapshot& snapshot, std::string_view from,
                               std::string_view target, const Table* preferred = nullptr);

// The same for one of a note's links, preferring the `ref` table of the column that holds it.
std::optional<NoteRef> Resolve(const Snapshot& snapshot, const NoteRef& from, const Link& link);

// A snapshot, as filters see it.
class SnapshotNeighbours final : public Neighbours {
 public:
  explicit SnapshotNeighbours(Snapshot snapshot) : snapshot_(std::move(snapshot)) {}

  std::unique_ptr<Row> Follow(std::string_view from, const Column& column,
                              std::string_view link) const override;
  std::unique_ptr<Row> FindRow(const Table& table, std::string_view name) const override;
  int64_t BacklinkCount(std::string_view path) const override;
  int64_t Modified(std::string_view path) const override;

 private:
  Snapshot snapshot_;
};

}  // namespace datanotes
