// Reading a snapshot.
#include "journal/snapshot/snapshot.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/limits.h"
#include "base/mutex.h"
#include "base/path.h"
#include "base/text.h"
#include "journal/snapshot/snapshot_data.h"
#include "journal/snapshot/table_rows.h"
#include "journal/store/texts/texts.h"
#include "platform/files.h"
#include "vault/note/link_names.h"
#include "vault/note/note.h"

namespace datanotes {
namespace {

bool PathBefore(const NoteRef& a, const NoteRef& b) { return a.path() < b.path(); }

template <typename T>
bool ShareOwner(const std::weak_ptr<T>& weak, const std::shared_ptr<T>& shared) {
  return !weak.owner_before(shared) && !shared.owner_before(weak);
}

// What a view takes once it has been scanned, beside the records that it shares with others.
size_t RoughBytes(const TableRows& view) {
  constexpr size_t kFixed = 1024;
  constexpr size_t kPerRow = 5;
  constexpr size_t kPerRecord = 96;
  return kFixed + kPerRow * view.segment_size() + kPerRecord * view.record_count();
}

// Rows keep their properties in the store alone, and parsing them again is most of a scan's work.
class PropertiesMemo {
 public:
  explicit PropertiesMemo(const Catalog& /*catalog*/) {}

  std::string Get(TextId front, const std::function<std::string()>& parse) const {
    MutexLock lock(mutex_);
    if (const auto found = known_.find(front); found != known_.end()) return found->second;
    lock.Unlock();
    std::string properties = parse();
    lock.Relock();
    constexpr size_t kMostBytes = size_t{32} << 20U;
    if (bytes_ < kMostBytes)
      bytes_ += (known_[front] = properties).size() + sizeof(*known_.begin());
    return properties;
  }

 private:
  mutable Mutex mutex_;
  mutable std::unordered_map<TextId, std::string> known_ GUARDED_BY(mutex_);
  mutable size_t bytes_ GUARDED_BY(mutex_) = 0;
};

enum class NotePart : bool { kFront, kBody };

// Of a committed note. If the store fails, the note's file stands in, as long as it has that text.
std::string ReadNotePart(Store& store, const NoteRef& note, NotePart part) {
  note.RequireKept();
  const NoteHeader& header = note.header();
  try {
    return ReadText(store, part == NotePart::kFront ? header.front : header.body);
  } catch (const StoreError&) {
    Files* vault = store.vault();
    const auto file =
        vault != nullptr ? vault->Read(std::string(note.path()), kMaxNoteBytes) : std::nullopt;
    if (!file || Digest(file->bytes) != header.digest) throw;
    const Note parsed = ParseNote(file->bytes);
    const size_t split = parsed.unreadable ? 0 : file->bytes.size() - parsed.body.size();
    return part == NotePart::kFront ? file->bytes.substr(0, split) : file->bytes.substr(split);
  }
}

}  // namespace

template <typename Test>
std::vector<NoteRef> SnapshotData::Filed(LookupKey key, const Test& test, size_t limit) const {
  std::vector<NoteRef> found;
  const auto consider = [&](NoteId id, bool /*present*/) {
    if (found.size() == limit) return;
    const auto& record = overlay.notes.Find(id)->record;
    if (record && test(NoteRef(record))) found.emplace_back(record);
  };
  const Overlay::Filed* filed = overlay.keys.Find(key);
  vault_columns->ForEachSlot(key, [&](uint32_t slot) {
    if (found.size() == limit) return;
    NoteRef note = vault_columns->At(slot);
    if (overlay.notes.Find(note.id()) == nullptr) {
      if (test(note)) found.push_back(std::move(note));
    } else if (filed == nullptr || !filed->Has(note.id())) {
      consider(note.id(), true);
    }
  });
  if (filed != nullptr && found.size() < limit) {
    consider(filed->first, true);
    filed->more.ForEach(consider);
  }
  std::sort(found.begin(), found.end(), PathBefore);
  return found;
}

std::optional<uint32_t> SnapshotData::SlotOf(NoteId note) const {
  std::optional<uint32_t> found;
  vault_columns->ForEachSlot(IdentityKey(note), [&](uint32_t slot) {
    if (vault_columns->At(slot).id() == note) found = slot;
  });
  return found;
}

std::shared_ptr<const TableRows> SnapshotData::MakeTableRows(TableId table,
                                                             std::optional<StateId> newest,
                                                             Amendment amendment) const {
  Records& records = amendment.added;
  const auto shows = [&](const NoteHeader& note) {
    if (!amendment.left_out.empty() && amendment.left_out.contains(note.note)) return false;
    return !newest || (note.state != 0 && note.state <= *newest);
  };
  const Segment* segment = vault_columns->FindSegment(table);
  const uint32_t size = segment != nullptr ? segment->size() : 0;
  std::vector<uint8_t> hidden;
  const auto hide = [&](uint32_t row) {
    hidden.resize(size);
    hidden[row] = 1;
  };
  for (uint32_t row = 0; newest && row < size; ++row) {
    if (!shows(segment->headers[row])) hide(row);
  }
  overlay.notes.ForEach([&](NoteId /*note*/, const Overlay::Entry& entry) {
    if (entry.slot && size > 0 && *entry.slot - segment->first_slot < size) {
      hide(*entry.slot - segment->first_slot);
    }
    if (entry.record && entry.record->table == table && shows(*entry.record)) {
      records.push_back(entry.record);
    }
  });
  return std::make_shared<const TableRows>(vault_columns, segment, std::move(hidden),
                                           std::move(records));
}

Store& Snapshot::store() const { return *data_->store; }

const Head& Snapshot::head() const { return data_->head; }

const Catalog& Snapshot::catalog() const { return *data_->catalog; }

const std::shared_ptr<const Catalog>& Snapshot::shared_catalog() const { return data_->catalog; }

const VaultColumns& Snapshot::vault_columns() const { return *data_->vault_columns; }

std::optional<NoteRef> Snapshot::Find(NoteId note) const {
  if (const Overlay::Entry* entry = data_->overlay.notes.Find(note)) {
    return entry->record ? std::optional(NoteRef(entry->record)) : std::nullopt;
  }
  const auto slot = data_->SlotOf(note);
  return slot ? std::optional(vault_columns().At(*slot)) : std::nullopt;
}

std::optional<NoteRef> Snapshot::AtExactPath(std::string_view path) const {
  // A first look asks for every file, and a key is dear unless its path is ASCII.
  if (vault_columns().size() == 0 && data_->overlay.notes.empty()) return std::nullopt;
  auto found =
      data_->Filed(PathKey(path), [&](const NoteRef& note) { return note.path() == path; });
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::optional<NoteRef> Snapshot::AtPath(std::string_view path) const {
  const auto found =
      data_->Filed(PathKey(path), [&](const NoteRef& note) { return SameName(note.path(), path); });
  if (found.empty()) return std::nullopt;
  const auto exact = std::find_if(found.begin(), found.end(),
                                  [&](const NoteRef& note) { return note.path() == path; });
  return exact != found.end() ? *exact : found.front();
}

std::vector<NoteRef> Snapshot::Named(std::string_view name, size_t limit) const {
  return data_->Filed(
      NameKey(name),
      [&](const NoteRef& note) { return SameLookupName(NoteNameOf(note.path()), name); }, limit);
}

std::vector<NoteRef> Snapshot::LinkingTo(std::string_view name) const {
  return LinkingTo(LinkKey(name));
}

std::vector<NoteRef> Snapshot::LinkingTo(LookupKey name) const {
  // Testing would decode every link of an index note once for each note that it lists.
  return data_->Filed(name, [](const NoteRef& /*note*/) { return true; });
}

std::vector<NoteRef> Snapshot::Holding(const Table& table, size_t column, const Cell& value,
                                       size_t limit) const {
  const TableId id = catalog().IdOf(table);
  const ValueType& type = table.ColumnOfCell(column).type;
  return data_->Filed(
      ValueKey(id, column, value),
      [&](const NoteRef& note) {
        if (note.table() != id || IsNull(note.cell(column))) return false;
        if (type.type != Type::kList) return SameKeyedValue(note.cell(column), value);
        const std::vector<Value> items = ItemsOf(type, note.cell(column));
        return std::any_of(items.begin(), items.end(), [&](const Value& item) {
          return SameKeyedValue(datanotes::Borrow(item), value);
        });
      },
      limit);
}

std::vector<NoteRef> Snapshot::Repeating(const Table& table, size_t column, const Cell& value,
                                         size_t limit) const {
  if (!table.columns[column].exact) return Holding(table, column, value, limit);
  const TableId id = catalog().IdOf(table);
  return data_->Filed(
      ValueKey(id, column, value),
      [&](const NoteRef& note) { return note.table() == id && note.cell(column) == value; }, limit);
}

std::vector<NoteRef> Snapshot::Repeating(const Table& table, const TableKey& key, const Row& row,
                                         size_t limit) const {
  const TableId id = catalog().IdOf(table);
  const auto filed = CompositeKey(id, key, row);
  const auto repeats = [&](const NoteRef& note) {
    return note.table() == id && std::ranges::all_of(key.columns, [&](size_t i) {
             return table.columns[i].exact
                        ? note.cell(i) == row.cell(i)
                        : !IsNull(note.cell(i)) && SameKeyedValue(note.cell(i), row.cell(i));
           });
  };
  return filed ? data_->Filed(*filed, repeats, limit) : std::vector<NoteRef>();
}

std::vector<NoteRef> Snapshot::MovedFrom(uint64_t origin) const {
  return data_->Filed(OriginKey(origin),
                      [&](const NoteRef& note) { return note.header().origin == origin; });
}

std::vector<NoteRef> Snapshot::Rows(TableId table) const { return ScanRows(table)->Notes(); }

size_t Snapshot::RowCount(TableId table) const {
  const Segment* segment = vault_columns().FindSegment(table);
  const int64_t* more = data_->overlay.row_counts.Find(table);
  return static_cast<size_t>((segment != nullptr ? segment->size() : 0) +
                             (more != nullptr ? *more : 0));
}

size_t Snapshot::size() const {
  int64_t size = vault_columns().size();
  data_->overlay.row_counts.ForEach([&](TableId /*table*/, int64_t more) { size += more; });
  return static_cast<size_t>(size);
}

std::vector<NoteRef> Snapshot::All() const {
  std::vector<NoteRef> notes;
  notes.reserve(size());
  ForEach([&](const NoteRef& note) { notes.push_back(note); });
  // Each segment is in order already, which suits a merge sort.
  if (!std::is_sorted(notes.begin(), notes.end(), PathBefore)) {
    std::stable_sort(notes.begin(), notes.end(), PathBefore);
  }
  return notes;
}

void Snapshot::ForEach(const std::function<void(const NoteRef&)>& visit) const {
  const auto& overlaid = data_->overlay.notes;
  for (const Segment& segment : vault_columns().segments()) {
    for (uint32_t row = 0; row < segment.size(); ++row) {
      if (overlaid.Find(segment.headers[row].note) == nullptr) visit(NoteRef(segment, row));
    }
  }
  overlaid.ForEach([&](NoteId /*note*/, const Overlay::Entry& entry) {
    if (entry.record) visit(NoteRef(entry.record));
  });
}

std::string Snapshot::Text(const NoteRef& note) const {
  if (note.record() && note.record()->text) return *note.record()->text;
  return Front(note) + Body(note);
}

std::string Snapshot::Front(const NoteRef& note) const {
  if (!note.record() || !note.record()->text) return ReadNotePart(store(), note, NotePart::kFront);
  return note.record()->text->substr(0, note.record()->body_offset);
}

std::string Snapshot::Body(const NoteRef& note) const {
  if (!note.record() || !note.record()->text) return ReadNotePart(store(), note, NotePart::kBody);
  return note.record()->text->substr(note.record()->body_offset);
}

std::string Snapshot::Properties(const NoteRef& note) const {
  if (note.kind() != NoteKind::kNote) return "{}";
  note.RequireKept();
  if (note.table() == kNoTable) return ToText(note.cell(0));
  const auto parse = [&] { return PropertiesJson(ParseNote(Front(note))); };
  if (note.header().state == 0) return parse();
  return catalog().Derived<PropertiesMemo>().Get(note.header().front, parse);
}

std::vector<NoteId> Snapshot::OverlaidNotes() const { return data_->overlay.notes.Keys(); }

struct SnapshotMark {
  std::weak_ptr<const SnapshotData> data;
  std::weak_ptr<const VaultColumns> vault_columns;
  SharedMap<Overlay::Entry> notes;
};

std::shared_ptr<const SnapshotMark> Snapshot::Mark() const {
  return std::make_shared<const SnapshotMark>(
      SnapshotMark{data_, data_->vault_columns, data_->overlay.notes});
}

bool Snapshot::IsAt(const SnapshotMark& mark) const { return ShareOwner(mark.data, data_); }

std::optional<std::vector<NoteId>> Snapshot::ChangedSince(const SnapshotMark& mark) const {
  if (!ShareOwner(mark.vault_columns, data_->vault_columns)) return std::nullopt;
  std::vector<NoteId> notes;
  data_->overlay.notes.ForEachDifference(mark.notes, [&](NoteId note) { notes.push_back(note); });
  std::sort(notes.begin(), notes.end());
  notes.erase(std::unique(notes.begin(), notes.end()), notes.end());
  return notes;
}

bool Snapshot::IsCommitted() const {
  bool committed = true;
  data_->overlay.notes.ForEach([&](NoteId /*note*/, const Overlay::Entry& entry) {
    committed = committed && (!entry.record || entry.record->state != 0);
  });
  return committed;
}

std::vector<StateId> Snapshot::DisplacedStates() const {
  std::vector<StateId> states;
  data_->overlay.displaced.ForEach(
      [&](NoteId /*note*/, StateId state) { states.push_back(state); });
  return states;
}

std::shared_ptr<const TableRows> Snapshot::ScanRows(TableId table) const {
  const MutexLock lock(data_->views_mutex);
  auto& view = data_->views[{table, 0}];
  if (!view) view = data_->MakeTableRows(table, std::nullopt, {});
  return view;
}

size_t Snapshot::CostOfScan(TableId table) const {
  const MutexLock lock(data_->views_mutex);
  return data_->views.contains({table, 0}) ? 0 : data_->overlay.notes.size();
}

std::shared_ptr<const TableRows> Snapshot::ScanRowsUpTo(
    TableId table, CommitId commit, StateId newest, const std::function<Amendment()>& amend) const {
  MutexLock lock(data_->views_mutex);
  if (const auto found = data_->views.find({table, commit}); found != data_->views.end()) {
    return found->second;
  }
  lock.Unlock();
  auto view = data_->MakeTableRows(table, newest, amend());
  lock.Relock();
  // A subquery may walk many versions for each row, so as many are kept as fit, and always a few.
  constexpr size_t kMostBytes = size_t{32} << 20U;
  constexpr size_t kLeastViews = 8;
  const size_t bytes = std::min(RoughBytes(*view), kMostBytes / kLeastViews);
  if (data_->past_view_bytes + bytes > kMostBytes) {
    std::erase_if(data_->views, [](const auto& entry) { return entry.first.second != 0; });
    data_->past_view_bytes = 0;
  }
  data_->past_view_bytes += bytes;
  return data_->views[{table, commit}] = std::move(view);
}

}  // namespace datanotes
