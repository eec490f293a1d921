#include "journal/store/past_states.h"

#include <algorithm>
#include <utility>

#include "journal/store/decode.h"
#include "journal/store/statement.h"

namespace datanotes {

std::vector<State> RowStates(Store& store, const Version& version, StateId after, StateId last,
                             int64_t limit) {
  return QueryAll(store, DecodeState,
                  "SELECT * FROM states NOT INDEXED WHERE id > ? AND id <= ? AND table_id = ?"
                  " AND (until IS NULL OR until > ?) ORDER BY id LIMIT ?",
                  after, last, version.table, version.commit, limit);
}

std::vector<State> ReplacedRowStates(Store& store, CommitId from, const Version& version,
                                     const State& after, int64_t limit) {
  // SQLite seeks by a row value only up to the rowid, so the rows that tie with `after` come apart.
  auto states = QueryAll(store, DecodeState,
                         "SELECT * FROM states INDEXED BY states_ended_by_table WHERE table_id = ?"
                         " AND until = ? AND since = ? AND id > ? ORDER BY id LIMIT ?",
                         version.table, after.until, after.since, after.id, limit);
  if (!states.empty()) return states;
  return QueryAll(store, DecodeState,
                  "SELECT * FROM states INDEXED BY states_ended_by_table WHERE table_id = ?"
                  " AND (until, since) >= (?, ?) AND until <= ? AND since <= ?"
                  " ORDER BY until, since, id LIMIT ?",
                  version.table, std::max(after.until, from + 1), after.since + 1, version.commit,
                  from, limit);
}

std::vector<State> StatesEndedBetween(Store& store, CommitId from, CommitId to) {
  return QueryAll(store, DecodeState,
                  "SELECT * FROM states INDEXED BY states_ended"
                  " WHERE until > ?1 AND until <= ?2 AND since <= ?1",
                  from, to);
}

// A first state may have been collected. An identity alone does not tell either, since a hand edit
// may draw a higher one than a transaction that commits after it.
std::vector<NoteId> NotesMadeAfter(Store& store, const Commit& commit, CommitId horizon) {
  return QueryAll(store, DecodeNoteId,
                  "SELECT DISTINCT note FROM states WHERE id > ? AND since <= ?"
                  " AND (previous IS NULL OR note > ?)",
                  commit.last_state, horizon, commit.last_identity);
}

std::vector<State> StatesAddedBy(Store& store, const Commit& commit) {
  std::vector<State> states;
  Statement row(store, "SELECT * FROM states WHERE id <= ? ORDER BY id DESC", commit.last_state);
  while (row.Step()) {
    State state = DecodeState(row);
    if (state.since != commit.id) break;
    states.push_back(std::move(state));
  }
  std::ranges::reverse(states);
  return states;
}

}  // namespace datanotes
