// Making one snapshot from another.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "journal/snapshot/snapshot.h"
#include "journal/snapshot/snapshot_data.h"
#include "platform/parallel.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

constexpr size_t kNotesPerBatch = 256;

void FileUnder(Overlay& overlay, LookupKey key, NoteId note) {
  const Overlay::Filed* old = overlay.keys.Find(key);
  if (old == nullptr) {
    overlay.keys[key].first = note;
  } else if (!old->Has(note)) {
    overlay.keys[key].more.Set(note, true);
  }
}

bool LaidOutAlike(const Table& a, const Table& b) {
  return ReadsAlike(a, b) && a.id_column == b.id_column &&
         std::ranges::equal(a.keys, b.keys, {}, &TableKey::columns, &TableKey::columns) &&
         std::equal(a.columns.begin(), a.columns.end(), b.columns.begin(), b.columns.end(),
                    [](const Column& x, const Column& y) { return IsKeyed(x) == IsKeyed(y); });
}

// Whether a note is of the same table through both catalogs, as far as can be told without its
// text.
bool KeepsItsTable(const Catalog& before, const Catalog& after, const NoteRef& note) {
  if (!before.schema().selecting.empty() || !after.schema().selecting.empty()) {
    const auto was = PossibleTables(before.schema(), note.path(), note.claim());
    const auto is = PossibleTables(after.schema(), note.path(), note.claim());
    if (std::ranges::any_of(was, &Table::selects) || std::ranges::any_of(is, &Table::selects)) {
      return std::ranges::equal(was, is, [&](const Table* a, const Table* b) {
        return before.IdOf(*a) == after.IdOf(*b) && a->full_name == b->full_name &&
               a->tag == b->tag && a->where == b->where;
      });
    }
  }
  const Table* table = TableOf(after.schema(), note.path(), note.claim());
  return note.table() == (table != nullptr ? after.IdOf(*table) : kNoTable);
}

// A note on its way into new columns.
struct Placed {
  TableId table;
  std::string_view path;
  uint32_t old_slot;  // If it has no record.
  const std::shared_ptr<const Record>* record;

  bool operator<(const Placed& other) const {
    return std::tie(table, path) < std::tie(other.table, other.path);
  }
};

// All the notes that there are after `changes`, in order.
std::vector<Placed> PlaceAll(const VaultColumns& old, const Overlay& overlay,
                             std::span<const Change> changes) {
  // The last word on each note that is not as the old columns have it.
  std::unordered_set<NoteId> overtaken(overlay.notes.size() + changes.size());
  std::vector<Placed> added;
  added.reserve(overlay.notes.size() + changes.size());
  const auto add = [&](NoteId note, const std::shared_ptr<const Record>& record) {
    if (overtaken.insert(note).second && record) {
      added.push_back({record->table, record->path, 0, &record});
    }
  };
  std::for_each(changes.rbegin(), changes.rend(),
                [&](const Change& change) { add(change.note, change.record); });
  std::reverse(added.begin(), added.end());
  overlay.notes.ForEach([&](NoteId note, const Overlay::Entry& entry) { add(note, entry.record); });
  // A look gives its notes in path order, so this mostly leaves no paths to sort.
  std::ranges::stable_sort(added, {}, &Placed::table);
  if (!std::is_sorted(added.begin(), added.end())) std::stable_sort(added.begin(), added.end());

  std::vector<Placed> placed;
  placed.reserve(old.size() + added.size());
  for (const Segment& segment : old.segments()) {
    for (uint32_t row = 0; row < segment.size(); ++row) {
      if (overtaken.contains(segment.headers[row].note)) continue;
      placed.push_back(
          {segment.table, segment.Text(Segment::kPath, row), segment.first_slot + row, nullptr});
    }
  }
  const auto middle = placed.insert(placed.end(), added.begin(), added.end());
  std::inplace_merge(placed.begin(), middle, placed.end());
  return placed;
}

// The keys of `placed`, by new slot. Those of notes that were in `old` are carried over.
std::vector<VaultColumns::Filing> FileAll(const VaultColumns& old, const Catalog& catalog,
                                          std::span<const Placed> placed) {
  constexpr uint32_t kGone = UINT32_MAX;
  std::vector<uint32_t> new_slots(old.size(), kGone);
  std::vector<std::vector<VaultColumns::Filing>> batches(placed.size() / kNotesPerBatch + 1);
  ParallelFor("indexing notes", placed.size(), kNotesPerBatch, [&](size_t i) {
    const auto slot = static_cast<uint32_t>(i);
    if (placed[i].record == nullptr) {
      new_slots[placed[i].old_slot] = slot;
      return;
    }
    const Record& record = **placed[i].record;
    std::vector<LookupKey> keys = KeysOf(record, catalog.Find(record.table));
    const LookupKey identity = IdentityKey(record.note);
    if (!std::binary_search(keys.begin(), keys.end(), identity)) keys.push_back(identity);
    for (const LookupKey key : keys) batches[i / kNotesPerBatch].push_back({key, slot});
  });
  std::vector<VaultColumns::Filing> filings;
  size_t most = old.filings().size();
  for (const auto& batch : batches) most += batch.size();
  filings.reserve(most);
  for (const auto& [key, slot] : old.filings()) {
    if (new_slots[slot] != kGone) filings.push_back({key, new_slots[slot]});
  }
  for (const auto& batch : batches) filings.insert(filings.end(), batch.begin(), batch.end());
  return filings;
}

}  // namespace

Snapshot::Snapshot(std::shared_ptr<const SnapshotData> data) : data_(std::move(data)) {}

Snapshot::Snapshot(std::shared_ptr<Store> store, std::shared_ptr<const Catalog> catalog,
                   std::shared_ptr<const VaultColumns> vault_columns) {
  auto data = std::make_shared<SnapshotData>();
  data->store = std::move(store);
  data->head = vault_columns->head();
  data->catalog = data->columns_catalog = std::move(catalog);
  data->vault_columns = std::move(vault_columns);
  data->indexes = std::make_shared<OverlayIndexes>();
  data_ = std::move(data);
}

Snapshot::Snapshot(std::shared_ptr<Store> store) {
  auto catalog =
      std::make_shared<const Catalog>(ParseSchema("", ""), TableIds(), std::vector<ColumnRename>());
  auto vault_columns =
      std::make_shared<const VaultColumns>(VaultColumns::Encode({}, *catalog, {}, {}));
  *this = Snapshot(std::move(store), std::move(catalog), std::move(vault_columns));
}

Snapshot Snapshot::WithoutOverlay() const {
  return {data_->store, data_->columns_catalog, data_->vault_columns};
}

Snapshot Snapshot::Emptied() const { return Snapshot(data_->store); }

Snapshot Snapshot::With(const Head& head, std::shared_ptr<const Catalog> catalog,
                        std::span<const Change> changes) const {
  auto data = std::make_shared<SnapshotData>();
  data->store = data_->store;
  data->head = head;
  data->catalog = std::move(catalog);
  data->columns_catalog = data_->columns_catalog;
  data->vault_columns = data_->vault_columns;
  data->indexes = data_->indexes;
  Overlay& overlay = data->overlay = data_->overlay;
  const bool uncommitted = head.commit == data_->head.commit;
  for (const auto& [note, record] : changes) {
    const Overlay::Entry* entry = overlay.notes.Find(note);
    const auto slot = entry != nullptr ? entry->slot : data->SlotOf(note);
    const NoteHeader* old = nullptr;
    if (entry != nullptr) {
      old = entry->record.get();
    } else if (slot) {
      old = &vault_columns().At(*slot).header();
    }
    if (old != nullptr && (!record || record->table != old->table)) {
      --overlay.row_counts[old->table];
    }
    if (record && (old == nullptr || record->table != old->table)) {
      ++overlay.row_counts[record->table];
    }
    if (uncommitted && old != nullptr && old->state != 0 && (!record || record->state == 0)) {
      overlay.displaced.Set(note, old->state);
    }
    overlay.notes.Set(note, {record, slot});
    if (!record) continue;
    const bool stays = slot && vault_columns().At(*slot).path() == record->path;
    for (const LookupKey key : KeysOf(*record, data->catalog->Find(record->table),
                                      stays ? OfPath::kLeaveOut : OfPath::kToo)) {
      FileUnder(overlay, key, note);
    }
  }
  return Snapshot(std::move(data));
}

std::vector<Change> Snapshot::Reread(const Catalog& next,
                                     const std::function<bool(NoteId)>& replaced, Use use) const {
  if (&next == &catalog()) return {};
  std::unordered_map<TableId, bool> alike;
  for (const Table& table : schema().tables) {
    const Table* successor = next.Find(catalog().IdOf(table));
    alike[catalog().IdOf(table)] = successor != nullptr && LaidOutAlike(table, *successor);
  }
  const auto reads_alike = [&](const NoteRef& note) {
    if (note.table() == kNoTable) {
      return CheckClaim(schema(), note.path(), note.claim()) ==
             CheckClaim(next.schema(), note.path(), note.claim());
    }
    const auto found = alike.find(note.table());
    return found != alike.end() && found->second;
  };
  std::vector<NoteRef> stale;
  ForEach([&](const NoteRef& note) {
    if (note.kind() != NoteKind::kNote) return;
    const bool same = KeepsItsTable(catalog(), next, note) && reads_alike(note);
    if (!same && !(replaced && replaced(note.id()))) stale.push_back(note);
  });

  std::vector<Change> changes(stale.size());
  ParallelFor("reading notes", stale.size(), kNotesPerBatch, [&](size_t i) {
    const NoteRef& note = stale[i];
    Record record = ReadRecord(next, std::string(note.path()), Text(note));
    const TableId table = record.table;
    if (table == note.table() && reads_alike(note) && record.problems == note.encoded_problems()) {
      return;
    }
    static_cast<NoteHeader&>(record) = note.header();
    if (std::exchange(record.table, table) != table) record.state = 0;
    const bool stored = note.header().state != 0;
    if (stored && (record.state != 0 || use == Use::kAtOnce)) record.text = nullptr;
    FillDerivedId(next, record);
    changes[i] = {note.id(), std::make_shared<const Record>(std::move(record))};
  });
  std::erase_if(changes, [](const Change& change) { return !change.record; });
  return changes;
}

bool Snapshot::Outgrows(size_t more) const {
  // Rebuilding costs in proportion to the vault, so a share of it keeps each write's part constant.
  constexpr size_t kShare = 32;
  constexpr size_t kLeast = 256;
  // Keys that no note has any more stay in the overlay, so one busy note fills it too.
  constexpr size_t kKeysPerNote = 16;
  // A new process goes through each state since the columns, however few notes those were of.
  constexpr size_t kStatesPerNote = 4;
  const Overlay& overlay = data_->overlay;
  const auto states = static_cast<size_t>(head().last_state - vault_columns().head().last_state);
  return std::max({overlay.notes.size() + more, overlay.keys.size() / kKeysPerNote,
                   states / kStatesPerNote}) > std::max(kLeast, vault_columns().size() / kShare);
}

Snapshot Snapshot::Rebuilt(const Head& head, std::shared_ptr<const Catalog> catalog,
                           std::span<const Change> changes, ProblemCounter count_problems) const {
  const std::vector<Placed> placed = PlaceAll(vault_columns(), data_->overlay, changes);
  std::vector<NoteRef> notes;
  notes.reserve(placed.size());
  for (const Placed& note : placed) {
    notes.push_back(note.record != nullptr ? NoteRef(*note.record)
                                           : vault_columns().At(note.old_slot));
  }
  const auto columns = std::make_shared<VaultColumns>(
      VaultColumns::Encode(head, *catalog, notes, FileAll(vault_columns(), *catalog, placed)));
  Snapshot rebuilt(data_->store, std::move(catalog), columns);
  for (uint32_t slot = 0; slot < notes.size(); ++slot) notes[slot] = columns->At(slot);
  const std::vector<size_t> counts = count_problems(rebuilt, notes);
  for (uint32_t slot = 0; slot < counts.size(); ++slot)
    columns->SetProblemCount(slot, counts[slot]);
  return rebuilt;
}

}  // namespace datanotes
