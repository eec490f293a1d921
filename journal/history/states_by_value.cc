#include "journal/history/states_by_value.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "base/text.h"
#include "journal/history/history.h"
#include "journal/history/past_catalog.h"
#include "journal/store/log.h"
#include "journal/store/note_states.h"
#include "platform/parallel.h"

namespace datanotes {
namespace {

using DigestedState = std::pair<uint64_t, StateId>;

// Whether each version after commit `from` had the column as it is. Asks once for each metastore.
bool WasAsToday(const Snapshot& snapshot, const Table& table, size_t column, CommitId from) {
  if (column == table.columns.size()) return true;  // An id that is always derived.
  Store& store = snapshot.store();
  const TableId id = snapshot.catalog().IdOf(table);
  for (auto version = History(snapshot).LastVersion(id); version && version->commit > from;
       version = LastVersion(store, id, MetastoreAt(store, version->commit).commit - 1)) {
    const PastColumns then = ColumnsAt(snapshot, snapshot.catalog(), id, version->commit);
    if ((!then.keys.empty() && then.keys[column] != table.columns[column].name) ||
        std::ranges::count(then.retyped, column, &PastColumns::Retyped::column) != 0) {
      return false;
    }
  }
  return true;
}

// The states that have ended after commit `from`, each with the digest of its value.
std::vector<DigestedState> DigestEndedStates(const Snapshot& snapshot, const Table& table,
                                             size_t column, CommitId from) {
  Store& store = snapshot.store();
  const Catalog& catalog = snapshot.catalog();
  std::vector<Life> lives = LivesOfRows(store, catalog.IdOf(table), from, snapshot.head().commit);
  std::ranges::sort(lives, {}, &Life::state);  // The order in which their texts are packed.
  std::vector<DigestedState> digested(lives.size());
  constexpr size_t kBatch = 512;
  ParallelFor("reading history", lives.size(), kBatch, [&](size_t i) {
    const auto state = FindState(store, lives[i].state);
    if (!state) return;
    digested[i] = {Digest(column == table.columns.size()
                              ? DerivedId(state->origin, state->path)
                              : ToText(LoadFront(catalog, store, *state, {}).cells[column])),
                   state->id};
  });
  return digested;
}

class EndedValues {
 public:
  explicit EndedValues(const Catalog& /*catalog*/) {}

  std::optional<std::set<StateId>> Find(const Snapshot& snapshot, const Table& table, size_t column,
                                        uint64_t digest) const {
    MutexLock lock(mutex_);
    Index& index = indexes_[{table.index, column}];
    if (const CommitId from = index.up_to; index.usable && from < snapshot.head().commit) {
      lock.Unlock();  // No store call is made under our mutex.
      const bool usable = WasAsToday(snapshot, table, column, from);
      const auto ended =
          usable ? DigestEndedStates(snapshot, table, column, from) : std::vector<DigestedState>();
      lock.Relock();
      index.usable = index.usable && usable;
      index.states.insert(ended.begin(), ended.end());
      index.up_to = std::max(index.up_to, snapshot.head().commit);
    }
    if (!index.usable) return std::nullopt;
    std::set<StateId> states;
    for (auto each = index.states.lower_bound({digest, 0});
         each != index.states.end() && each->first == digest; ++each) {
      states.insert(each->second);
    }
    return states;
  }

 private:
  struct Index {
    CommitId up_to = 0;
    bool usable = true;
    std::set<DigestedState> states;  // Some may have left the log.
  };

  mutable Mutex mutex_;
  // By table and column.
  mutable std::map<std::pair<size_t, size_t>, Index> indexes_ GUARDED_BY(mutex_);
};

}  // namespace

std::optional<std::set<StateId>> StatesWithValue(const Snapshot& snapshot, const Table& table,
                                                 size_t column, const Cell& value) {
  const Catalog& catalog = snapshot.catalog();
  auto states = catalog.Derived<EndedValues>().Find(snapshot, table, column, Digest(ToText(value)));
  if (!states) return std::nullopt;
  for (const NoteRef& row :
       snapshot.RowsByValue(catalog.IdOf(table), {.column = column}, {value, value}, SIZE_MAX)) {
    states->insert(row.header().state);
  }
  for (const StateId state : snapshot.DisplacedStates()) states->insert(state);
  return states;
}

}  // namespace datanotes
