#include "journal/snapshot/derived_id.h"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "base/text.h"
#include "platform/parallel.h"
#include "vault/note/ids.h"
#include "vault/note/note.h"

namespace datanotes {
namespace {

// Hands out origins, so that no two rows come by the same id.
class OriginGiver {
 public:
  OriginGiver(const Snapshot& snapshot, const Catalog& catalog)
      : snapshot_(snapshot), catalog_(catalog) {}

  // What the snapshot says of this note no longer counts.
  void Leaves(NoteId note) { leaving_.insert(note); }

  // False if the record needs a new origin. An id in the note outranks what it had.
  bool Keep(Record& record, uint64_t kept) {
    const Table* table = catalog_.Find(record.table);
    if (table != nullptr && !IsNull(record.cells[table->id_cell()])) {
      Give(record, OriginOfUuid(ToText(Borrow(record.cells[table->id_cell()]))));
      return true;
    }
    if (kept == 0 || IsHeldInTable(record, kept)) return false;
    Give(record, kept);
    return true;
  }

  // Another note may have taken the path's own origin away, as each "Untitled" does.
  void GiveNew(Record& record) {
    if (record.kind != NoteKind::kNote) return;
    uint64_t origin = OriginOf(0, record.path);
    while (moved_.contains(origin) || AnyOther(record, snapshot_.MovedFrom(origin)) ||
           IsHeldInTable(record, origin)) {
      origin = Digest(record.path, origin);
    }
    Give(record, origin);
  }

 private:
  void Give(Record& record, uint64_t origin) {
    record.origin = origin != 0 && origin != OriginOf(0, record.path) ? origin : 0;
    if (record.origin != 0) moved_.insert(origin);
  }

  bool AnyOther(const Record& record, const std::vector<NoteRef>& notes) const {
    return std::ranges::any_of(notes, [&](const NoteRef& note) {
      return note.id() != record.note && !leaving_.contains(note.id());
    });
  }

  bool IsHeldInTable(const Record& record, uint64_t origin) const {
    const Table* table = snapshot_.catalog().Find(record.table);
    if (table == nullptr) return false;
    const std::string id = DerivedUuid(origin);
    return AnyOther(record, snapshot_.Holding(*table, table->id_cell(), std::string_view(id)));
  }

  const Snapshot& snapshot_;
  const Catalog& catalog_;
  std::unordered_set<NoteId> leaving_;
  std::unordered_set<uint64_t> moved_;  // The origins given to notes that lie elsewhere.
};

}  // namespace

uint64_t KeptOrigin(const Snapshot& snapshot, const NoteRef& note) {
  const Table* table = snapshot.TableOf(note);
  if (table == nullptr) return note.header().origin;
  const uint64_t origin = OriginOf(note.header().origin, note.path());
  const Cell id = note.cell(table->id_cell());
  return IsNull(id) || OriginOfUuid(ToText(id)) == origin ? origin : 0;
}

bool HasDerivedId(const Snapshot& snapshot, const NoteRef& row) {
  const Table& table = *snapshot.TableOf(row);
  if (!table.id_column) return true;
  if (OriginOfUuid(ToText(row.cell(*table.id_column))) == 0) return false;
  const Column& column = table.columns[*table.id_column];
  const std::string front = snapshot.Front(row);
  const Note note = ParseNote(front);
  const Property* entry = note.Find(column.name);
  return entry == nullptr || IsNull(ValueFromYaml(column.type, entry->value).value);
}

void GiveOrigin(const Snapshot& snapshot, Record& record, uint64_t kept) {
  OriginGiver giver(snapshot, snapshot.catalog());
  if (!giver.Keep(record, kept)) giver.GiveNew(record);
  FillDerivedId(snapshot.catalog(), record);
}

void GiveOrigins(const Snapshot& snapshot, const Catalog& catalog,
                 std::span<const std::shared_ptr<Record>> records,
                 std::span<const NoteId> removed) {
  OriginGiver giver(snapshot, catalog);
  for (const NoteId note : removed) giver.Leaves(note);
  std::vector<uint64_t> kept(records.size());
  for (size_t i = 0; i < records.size(); ++i) {
    const auto old = snapshot.Find(records[i]->note);
    if (!old) continue;
    giver.Leaves(old->id());
    kept[i] = KeptOrigin(snapshot, *old);
  }
  std::vector<Record*> newcomers;
  for (size_t i = 0; i < records.size(); ++i) {
    if (!giver.Keep(*records[i], kept[i])) newcomers.push_back(records[i].get());
  }
  for (Record* record : newcomers) giver.GiveNew(*record);
  constexpr size_t kBatch = 2048;
  ParallelFor("reading notes", records.size(), kBatch,
              [&](size_t i) { FillDerivedId(catalog, *records[i]); });
}

}  // namespace datanotes
