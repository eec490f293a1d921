#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "journal/columns/column_sort.h"
#include "journal/snapshot/catalog.h"
#include "journal/snapshot/keys.h"
#include "journal/snapshot/note_ref.h"
#include "journal/store/store.h"

namespace datanotes {

struct SnapshotData;
struct SnapshotMark;
class VaultColumns;
class TableRows;

// The values from `low` to `high`, both included. NULL is the least.
struct ValueRange {
  Cell low;
  std::optional<Cell> high;
  bool above_null = false;  // A `low` that is NULL is left out.
};

// What Snapshot::RowsByValue orders a row by: its cell, path or id, or the rank of that.
Value SoughtValue(const ColumnKey& key, const NoteRef& row);

// One state of the whole vault: immutable columns, and an overlay of the notes that have changed
// since those were built. Immutable, cheap to copy, and safe to share among threads. A lookup and
// an edit cost the same at any size.
class Snapshot {
 public:
  // The empty vault, before the first commit.
  explicit Snapshot(std::shared_ptr<Store> store);
  // `catalog` is the one at the columns' commit.
  Snapshot(std::shared_ptr<Store> store, std::shared_ptr<const Catalog> catalog,
           std::shared_ptr<const VaultColumns> vault_columns);

  Store& store() const;
  // The last commit that it holds. History bounds each reading of the store by it.
  const Head& head() const;
  const Catalog& catalog() const;
  const std::shared_ptr<const Catalog>& shared_catalog() const;
  const Schema& schema() const { return catalog().schema(); }
  // Null if the note is no row.
  const Table* TableOf(const NoteRef& note) const { return catalog().Find(note.table()); }

  std::optional<NoteRef> Find(NoteId note) const;
  // The file at exactly this path or else, ignoring case and Unicode form, at one like it.
  std::optional<NoteRef> AtPath(std::string_view path) const;
  std::optional<NoteRef> AtExactPath(std::string_view path) const;
  // The files of every kind whose NoteNameOf is `name`, ignoring case and Unicode form.
  // Here and below, a `limit` gives any that many of them.
  std::vector<NoteRef> Named(std::string_view name, size_t limit = SIZE_MAX) const;
  // The notes with a link whose LinkName is `name`, likewise, and perhaps some that once had one.
  std::vector<NoteRef> LinkingTo(std::string_view name) const;
  std::vector<NoteRef> LinkingTo(LookupKey name) const;
  // The rows whose value, or one of whose items, is `value` once both are trimmed and folded. The
  // column must be unique or the UUID, have a `vocabulary`, or be called `name` or `title`.
  std::vector<NoteRef> Holding(const Table& table, size_t column, const Cell& value,
                               size_t limit = SIZE_MAX) const;
  // The rows in which `value` would be a repeat: as Holding, unless the column is `exact`.
  std::vector<NoteRef> Repeating(const Table& table, size_t column, const Cell& value,
                                 size_t limit = SIZE_MAX) const;
  // The rows in which the values that `row` has for a composite key would be a repeat.
  std::vector<NoteRef> Repeating(const Table& table, const TableKey& key, const Row& row,
                                 size_t limit = SIZE_MAX) const;
  // The first `limit` rows whose value for `key` is in `range`, by that value. The column may be
  // TableRows::kPathColumn or kRowidColumn. Ties are in path order, unless ranked or descending.
  std::vector<NoteRef> RowsByValue(TableId table, const ColumnKey& key, const ValueRange& range,
                                   size_t limit) const;
  // The notes that have brought this origin from another path.
  std::vector<NoteRef> MovedFrom(uint64_t origin) const;
  // In path order. kNoTable gives the files of every kind that are no rows.
  std::vector<NoteRef> Rows(TableId table) const;
  std::vector<NoteRef> Rows(const Table& table) const { return Rows(catalog().IdOf(table)); }
  size_t RowCount(TableId table) const;
  size_t size() const;
  // The files of every kind, in path order.
  std::vector<NoteRef> All() const;
  // The same in no order, and faster.
  void ForEach(const std::function<void(const NoteRef&)>& visit) const;

  std::string Text(const NoteRef& note) const;
  std::string Front(const NoteRef& note) const;
  std::string Body(const NoteRef& note) const;
  // The whole front matter as a JSON object.
  std::string Properties(const NoteRef& note) const;

  // This snapshot after `changes`, whose records were read through `catalog`. If the catalog is
  // new, they must include what Reread gives.
  Snapshot With(const Head& head, std::shared_ptr<const Catalog> catalog,
                std::span<const Change> changes) const;
  // The notes, but those that `replaced` accepts, that read differently through `next`. One that
  // changes table loses its state. In a draft it then holds its text, which the store may free
  // before the draft is committed.
  enum class Use : bool { kAtOnce, kInDraft };
  std::vector<Change> Reread(const Catalog& next,
                             const std::function<bool(NoteId)>& replaced = nullptr,
                             Use use = Use::kAtOnce) const;

  // Whether the overlay, with `more` notes in it, would be worth folding into new columns.
  bool Outgrows(size_t more) const;
  // As With, but into new columns and an empty overlay. Every note must be committed. The columns
  // remember what `count_problems` says of each note.
  using ProblemCounter = std::vector<size_t> (*)(const Snapshot&, std::span<const NoteRef>);
  Snapshot Rebuilt(const Head& head, std::shared_ptr<const Catalog> catalog,
                   std::span<const Change> changes, ProblemCounter count_problems) const;
  const VaultColumns& vault_columns() const;
  // The columns alone, as they were built, and the notes that differ from them.
  Snapshot WithoutOverlay() const;
  std::vector<NoteId> OverlaidNotes() const;
  // The empty vault, on the same store.
  Snapshot Emptied() const;

  // What it takes to tell other snapshots from this one. It keeps neither columns nor store alive.
  std::shared_ptr<const SnapshotMark> Mark() const;
  bool IsAt(const SnapshotMark& mark) const;
  // The notes that may differ, each once and at their own cost. Nullopt if any may.
  std::optional<std::vector<NoteId>> ChangedSince(const SnapshotMark& mark) const;

  // Whether it has no text that is not in the log.
  bool IsCommitted() const;
  // The committed states that uncommitted changes have hidden.
  std::vector<StateId> DisplacedStates() const;

  // The present rows of a table, for scanning.
  std::shared_ptr<const TableRows> ScanRows(TableId table) const;
  // How many changed notes that would first have to go through.
  size_t CostOfScan(TableId table) const;
  // Its rows whose state is committed and no newer than `newest`, as `amend` amends them.
  // Remembered for a while, so `amend` must depend on the other arguments alone.
  std::shared_ptr<const TableRows> ScanRowsUpTo(TableId table, CommitId commit, StateId newest,
                                                const std::function<Amendment()>& amend) const;

  // Whether the two are copies of one snapshot.
  bool operator==(const Snapshot& other) const { return data_ == other.data_; }

 private:
  explicit Snapshot(std::shared_ptr<const SnapshotData> data);
  std::shared_ptr<const SnapshotData> data_;
};

}  // namespace datanotes
