#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "journal/snapshot/snapshot.h"
#include "vault/filter/filter.h"

namespace datanotes {

inline constexpr int64_t kNanosecondsPerMillisecond = 1'000'000;

// Whether the file lies in a table's archive.
bool IsArchived(const Snapshot& snapshot, const NoteRef& file);

// When the file was last saved, or written by the open transaction.
Instant ModifiedAt(const NoteRef& file);

// The column that holds one of a note's links, or null. An archived row keeps its table's columns.
const Column* ColumnOf(const Snapshot& snapshot, const NoteRef& note, const Link& link);

// `target` as a path from `folder`, following "." and "..". Nullopt if it leaves the vault.
std::optional<std::string> PathFrom(std::string_view folder, std::string_view target);

// Finds the files that links name in one snapshot, and remembers them. One thread at a time.
class Resolver {
 public:
  explicit Resolver(Snapshot snapshot) : snapshot_(std::move(snapshot)) {}
  const Snapshot& snapshot() const { return snapshot_; }

  // The file that `target`, linked from the note at `from`, names: relative to that note, else from
  // the vault's root, else by the end of its path. A live row of `preferred` wins over the rest,
  // and any live file over an archived one.
  std::optional<NoteRef> Resolve(std::string_view from, std::string_view target,
                                 const Table* preferred = nullptr);
  // The same for one of a note's links, preferring the `ref` table of the column that holds it.
  std::optional<NoteRef> Resolve(const NoteRef& from, const Link& link);
  // The same for a value of `column`, or one of its items, such as [[Ada|her]].
  std::optional<NoteRef> ResolveValue(std::string_view from, const Column& column,
                                      std::string_view link);

 private:
  // The many files of one name, such as index.md, arranged so that a link need not rank them all.
  struct Crowd {
    std::unordered_map<std::string, std::vector<NoteRef>> by_folder_name;
    std::vector<NoteRef> shallowest;  // Of each table and kind, live or archived.
  };

  Crowd Arrange(const std::vector<NoteRef>& files) const;
  std::vector<NoteRef> Candidates(std::string_view folder, std::string_view target,
                                  const Table* preferred);
  std::optional<NoteRef> Search(std::string_view folder, std::string_view target,
                                const Table* preferred);

  Snapshot snapshot_;
  std::unordered_map<std::string, Crowd> crowds_;
  std::unordered_map<std::string, std::optional<NoteRef>> answers_;
  std::string question_;  // Kept for its capacity.
};

// For a single link.
inline std::optional<NoteRef> Resolve(const Snapshot& snapshot, std::string_view from,
                                      std::string_view target, const Table* preferred = nullptr) {
  return Resolver(snapshot).Resolve(from, target, preferred);
}
inline std::optional<NoteRef> Resolve(const Snapshot& snapshot, const NoteRef& from,
                                      const Link& link) {
  return Resolver(snapshot).Resolve(from, link);
}

// A snapshot, as filters see it. One thread at a time.
class SnapshotNeighbours final : public Neighbours {
 public:
  explicit SnapshotNeighbours(Snapshot snapshot) : resolver_(std::move(snapshot)) {}
  Resolver& resolver() const { return resolver_; }

  std::unique_ptr<Row> Follow(std::string_view from, const Column& column,
                              std::string_view link) const override;
  std::unique_ptr<Row> FindRow(const Table& table, std::string_view name) const override;
  int64_t BacklinkCount(std::string_view path) const override;
  int64_t Modified(std::string_view path) const override;

 private:
  mutable Resolver resolver_;
};

}  // namespace datanotes
