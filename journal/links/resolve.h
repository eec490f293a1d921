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

// Whether it starts with "./" or "../".
bool IsExplicitlyRelative(std::string_view target);

// Finds the files that links name in one snapshot, and remembers them. One thread at a time.
class Resolver {
 public:
  explicit Resolver(Snapshot snapshot) : snapshot_(std::move(snapshot)) {}
  const Snapshot& snapshot() const { return snapshot_; }

  // The file that `target`, linked from the note at `from`, names, in Obsidian's order: the path
  // from the top, else the shortest that ends so in or below that note's folder, else the shortest
  // anywhere. Only "./" and "../" are relative, but HTML tries the relative path first. A live row
  // of `preferred` wins over the rest, and any live file over an archived one.
  std::optional<NoteRef> Resolve(std::string_view from, std::string_view target,
                                 const Table* preferred = nullptr, LinkKind kind = LinkKind::kWiki);
  // The same for one of a note's links, preferring the `ref` table of the column that holds it.
  std::optional<NoteRef> Resolve(const NoteRef& from, const Link& link);
  // The same for a value of `column`, or one of its items, such as [[Ada|her]].
  std::optional<NoteRef> ResolveValue(std::string_view from, const Column& column,
                                      std::string_view link);
  // Whether only the alphabet picks the file that a link names. Obsidian may then pick another.
  bool IsTied(std::string_view from, const Link& link) {
    return !link.target.empty() && Ask(from, link.target, nullptr, link.kind).tied;
  }

 private:
  struct Answer {
    std::optional<NoteRef> file;
    bool tied = false;
  };
  class Question;
  using Groups = std::unordered_map<std::string, std::vector<NoteRef>>;
  // The many files of one name, such as index.md, arranged so that a link need not rank them all.
  struct Crowd {
    Groups by_ending;
    // For an ending, and for each folder above such files: the two shortest of each table and kind.
    std::unordered_map<std::string, Groups> shortest;
  };

  const Groups& Shortest(Crowd& crowd, const std::string& ending) const;
  std::vector<NoteRef> Candidates(const Question& question, const Table* preferred);
  const Answer& Ask(std::string_view from, std::string_view target, const Table* preferred,
                    LinkKind kind);
  Answer Search(std::string_view folder, std::string_view target, const Table* preferred,
                LinkKind kind);

  Snapshot snapshot_;
  std::unordered_map<std::string, Crowd> crowds_;
  std::unordered_map<std::string, Answer> answers_;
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
