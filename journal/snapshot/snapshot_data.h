#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "base/shared_map.h"
#include "journal/snapshot/catalog.h"
#include "journal/snapshot/table_rows.h"
#include "journal/snapshot/vault_columns.h"

// What a Snapshot holds. Only the files that implement Snapshot include this.
namespace datanotes {

// The notes that differ from the columns.
struct Overlay {
  struct Entry {
    std::shared_ptr<const Record> record;  // Null if the note is gone.
    std::optional<uint32_t> slot;          // The one that it hides.

    bool operator==(const Entry&) const = default;
  };
  // The notes that are, or once were, filed under one key. One that has its path in the columns too
  // need not be filed under the keys of that.
  struct Filed {
    NoteId first = 0;
    SharedMap<bool> more;

    bool Has(NoteId note) const { return first == note || more.Find(note) != nullptr; }
  };

  SharedMap<Entry> notes;
  SharedMap<Filed> keys;
  SharedMap<int64_t> row_counts;  // By table, less the columns'.
  SharedMap<StateId> displaced;   // By note.
};

// The overlay's rows in the order of a column. Each is made on first use, and then follows
// whichever snapshot asks, at the cost of the notes that differ.
struct OverlayIndexes {
  struct Item {
    Value value;
    std::string_view path;  // Its record's.
    NoteId note = 0;
  };
  struct ItemOrder {
    using is_transparent = void;
    bool operator()(const Item& a, const Item& b) const;
    bool operator()(const Item& a, const Value& b) const {
      return std::is_lt(BinaryOrder(Borrow(a.value), Borrow(b)));
    }
    bool operator()(const Value& a, const Item& b) const {
      return std::is_lt(BinaryOrder(Borrow(a), Borrow(b.value)));
    }
  };
  struct Index {
    ValueType type;                   // Of the column, if it is ranked.
    SharedMap<Overlay::Entry> notes;  // The overlay that it stands for.
    std::set<Item, ItemOrder> items;
    // The segment's rows in the same order, where their codes do not give it.
    std::vector<uint32_t> segment_rows;
    // How many of those are hidden from a place on, upward or downward, as when a queue is emptied.
    std::map<std::pair<ptrdiff_t, bool>, ptrdiff_t> hidden_runs;
  };

  Mutex mutex;
  // By table, column, and whether that is ranked.
  std::map<std::tuple<TableId, size_t, bool>, Index> by_column GUARDED_BY(mutex);
};

struct SnapshotData {
  std::shared_ptr<Store> store;
  Head head;
  std::shared_ptr<const Catalog> catalog;
  std::shared_ptr<const Catalog> columns_catalog;
  std::shared_ptr<const VaultColumns> vault_columns;
  Overlay overlay;
  std::shared_ptr<OverlayIndexes> indexes;  // Shared by all that are made from these columns.

  // By table and commit; the present has the commit 0.
  mutable Mutex views_mutex;
  mutable std::map<std::pair<TableId, CommitId>, std::shared_ptr<const TableRows>> views GUARDED_BY(
      views_mutex);
  mutable size_t past_view_bytes GUARDED_BY(views_mutex) = 0;

  std::optional<uint32_t> SlotOf(NoteId note) const;
  // The notes filed under `key` that pass `test`, or any `limit` of them.
  template <typename Test>
  std::vector<NoteRef> Filed(LookupKey key, const Test& test, size_t limit = SIZE_MAX) const;
  std::shared_ptr<const TableRows> MakeTableRows(TableId table, std::optional<StateId> newest,
                                                 Amendment amendment) const;
};

}  // namespace datanotes
