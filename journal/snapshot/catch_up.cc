#include "journal/snapshot/catch_up.h"

#include <unordered_set>

#include "journal/store/log.h"
#include "platform/parallel.h"

namespace datanotes {
namespace {

// The notes of `snapshot` whose state has ended.
std::vector<NoteId> EndedNotes(const Snapshot& snapshot) {
  if (auto known = NotesChangedSince(snapshot.store(), snapshot.head().commit)) return *known;
  std::unordered_set<StateId> present;
  for (const State& state : PresentStates(snapshot.store(), 0)) present.insert(state.id);
  std::vector<NoteId> ended;
  snapshot.ForEach([&](const NoteRef& note) {
    if (!present.contains(note.header().state)) ended.push_back(note.id());
  });
  return ended;
}

}  // namespace

Advance ReadAdvance(const Snapshot& snapshot) {
  Store& store = snapshot.store();
  Advance advance{ReadHead(store), snapshot.shared_catalog(), {}};
  if (advance.head.commit == snapshot.head().commit) return advance;
  if (MetastoreAt(store, advance.head.commit).commit > snapshot.head().commit) {
    advance.catalog = Catalog::Load(store, advance.head.commit);
  }

  const std::vector<NoteId> ended_list = EndedNotes(snapshot);
  std::unordered_set<NoteId> ended(ended_list.begin(), ended_list.end());
  advance.changes =
      snapshot.Reread(*advance.catalog, [&](NoteId note) { return ended.contains(note); });

  const std::vector<State> states = PresentStates(store, snapshot.head().last_state);
  const size_t first = advance.changes.size();
  advance.changes.resize(first + states.size());
  ParallelFor("reading the store", states.size(), 256, [&](size_t i) {
    advance.changes[first + i] = {states[i].note, std::make_shared<const Record>(LoadRecord(
                                                      *advance.catalog, store, states[i]))};
  });
  for (const State& state : states) ended.erase(state.note);
  for (const NoteId note : ended) advance.changes.push_back({note, nullptr});
  return advance;
}

}  // namespace datanotes
