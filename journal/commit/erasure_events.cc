#include "journal/commit/erasure_events.h"

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/json.h"
#include "journal/commit/transition.h"
#include "journal/snapshot/record.h"

namespace datanotes {
namespace {

// Empty if the state has none, or has had no event.
std::string IdInFeed(const Snapshot& snapshot, const State& state) {
  if (!HasEvents(snapshot.schema(), state.kind, state.table, state.path)) return {};
  if (state.table == kNoTable) return DerivedId(state.origin, state.path);
  const Table* table = snapshot.catalog().Find(state.table);
  if (table == nullptr || state.is_hole()) return {};
  const Record row = LoadFront(snapshot.catalog(), snapshot.store(), state,
                               {.keys = snapshot.catalog().KeysAt(*table, state.since)});
  return ToText(row.cells[table->id_cell()]);
}

// The present notes that have `id`, which `state` had.
std::vector<NoteRef> NotesWithIdOf(const Snapshot& snapshot, const State& state,
                                   std::string_view id) {
  if (const Table* table = snapshot.catalog().Find(state.table)) {
    return snapshot.Holding(*table, table->id_cell(), id);
  }
  const auto note = snapshot.AtExactPath(state.path);
  const bool has_it = note && note->kind() == NoteKind::kNote && note->table() == kNoTable &&
                      DerivedId(note->header().origin, state.path) == id;
  return has_it ? std::vector{*note} : std::vector<NoteRef>();
}

}  // namespace

std::vector<Event> ErasureEvents(const Snapshot& snapshot, std::span<const State> states) {
  std::set<NoteId> erased;
  for (const State& state : states) erased.insert(state.note);
  std::set<std::pair<TableId, std::string>> told;
  std::vector<Event> events;
  for (const State& state : states) {
    const std::string id = IdInFeed(snapshot, state);
    if (id.empty() || !told.emplace(state.table, id).second) continue;
    events.push_back(
        {.kind = EventKind::kDelete, .table = state.table, .details = Dump({{"id", id}})});
    for (const NoteRef& note : NotesWithIdOf(snapshot, state, id)) {
      if (erased.contains(note.id())) continue;
      events.push_back(
          {.kind = EventKind::kInsert, .table = state.table, .after = note.header().state});
    }
  }
  return events;
}

}  // namespace datanotes
