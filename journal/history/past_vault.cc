#include "journal/history/past_vault.h"

#include <memory>
#include <utility>
#include <vector>

#include "journal/history/history.h"
#include "journal/history/past_catalog.h"
#include "journal/store/log.h"
#include "journal/store/past_states.h"
#include "platform/parallel.h"

namespace datanotes {

Snapshot VaultAt(const Snapshot& snapshot, const Commit& commit) {
  Store& store = snapshot.store();
  auto catalog = PastCatalog(snapshot, commit.id);
  std::vector<Change> changes;
  if (catalog->schema().text != snapshot.schema().text) changes = snapshot.Reread(*catalog);

  for (const NoteId note : History(snapshot).NotesMadeAfter(commit)) {
    changes.push_back({note, nullptr});
  }
  for (const NoteId note : snapshot.OverlaidNotes()) {
    if (note > commit.last_identity) changes.push_back({note, nullptr});  // An open transaction's.
  }

  std::vector<State> states = History(snapshot).StatesEndedSince(commit.id);
  for (const StateId id : snapshot.DisplacedStates()) {
    auto state = id <= commit.last_state ? FindState(store, id) : std::nullopt;
    if (state) states.push_back(*std::move(state));
  }
  const size_t first = changes.size();
  changes.resize(first + states.size());
  constexpr size_t kBatch = 256;
  ParallelFor("reading history", states.size(), kBatch, [&](size_t i) {
    changes[first + i] = {states[i].note,
                          std::make_shared<const Record>(LoadRecord(*catalog, store, states[i]))};
  });
  return snapshot.With(snapshot.head(), std::move(catalog), changes);
}

}  // namespace datanotes
