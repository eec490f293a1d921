#include "journal/store/note_states.h"

#include <numeric>
#include <utility>

#include "journal/store/decode.h"
#include "journal/store/statement.h"

namespace datanotes {

// The times of commits rise with their ids, so they can be bisected.
std::optional<Commit> CommitAtTime(Store& store, Instant instant, CommitId horizon) {
  std::optional<Commit> found;
  store.Read([&] {
    for (CommitId low = 1, late = horizon + 1; low < late;) {
      const CommitId middle = std::midpoint(low, late);
      auto commit = FirstCommitFrom(store, middle);
      if (commit && commit->id < late && commit->at <= instant) {
        low = commit->id + 1;
        found = std::move(commit);
      } else {
        late = middle;
      }
    }
  });
  return found;
}

std::optional<Commit> FirstCommitFrom(Store& store, CommitId commit) {
  return QueryOne(store, DecodeCommit, "SELECT * FROM commits WHERE id >= ? ORDER BY id LIMIT 1",
                  commit);
}

std::optional<State> EndedStateAtPath(Store& store, std::string_view path, CommitId commit) {
  auto state = QueryOne(store, DecodeState,
                        "SELECT * FROM states WHERE path = ? AND until > ? ORDER BY until LIMIT 1",
                        path, commit);
  return state && state->since <= commit ? state : std::nullopt;
}

std::optional<State> FirstStateEndedAfter(Store& store, NoteId note, CommitId commit) {
  return QueryOne(store, DecodeState,
                  "SELECT * FROM states WHERE note = ? AND until > ? ORDER BY until LIMIT 1", note,
                  commit);
}

std::optional<State> LastEndedState(Store& store, NoteId note, CommitId commit) {
  return QueryOne(store, DecodeState,
                  "SELECT * FROM states WHERE note = ? AND until <= ? ORDER BY until DESC LIMIT 1",
                  note, commit);
}

std::vector<NoteId> NotesEndedAtPath(Store& store, std::string_view path, CommitId commit) {
  return QueryAll(store, DecodeNoteId,
                  "SELECT note FROM states INDEXED BY states_ended_by_path"
                  " WHERE path = ? AND until <= ? GROUP BY note ORDER BY max(until) DESC",
                  path, commit);
}

std::vector<StateId> StatesEndedAtPath(Store& store, std::string_view path) {
  return QueryAll(store, FirstInteger,
                  "SELECT id FROM states INDEXED BY states_ended_by_path"
                  " WHERE path = ? AND until IS NOT NULL",
                  path);
}

std::vector<std::string> EndedPaths(Store& store) {
  return QueryAll(store, FirstText,
                  "SELECT DISTINCT path FROM states INDEXED BY states_ended_by_path"
                  " WHERE until IS NOT NULL");
}

std::vector<Life> LivesOfRows(Store& store, TableId table, CommitId from, CommitId to) {
  const auto decode = [](const Statement& row) {
    return Life{row.Integer(0), row.Integer(1), row.Integer(2)};
  };
  return QueryAll(store, decode,
                  "SELECT id, since, until FROM states INDEXED BY states_ended_by_table"
                  " WHERE table_id = ? AND until > ? AND until <= ? ORDER BY until",
                  table, from, to);
}

std::vector<State> PageOfStatesBegun(Store& store, const Commit& commit, StateId after,
                                     int64_t limit) {
  return QueryAll(store, DecodeState,
                  "SELECT * FROM states WHERE id <= ?1 AND since = ?2 AND id > max(?3, coalesce("
                  "(SELECT last_state FROM commits WHERE id < ?2 ORDER BY id DESC LIMIT 1), 0))"
                  " ORDER BY id LIMIT ?4",
                  commit.last_state, commit.id, after, limit);
}

std::vector<State> PageOfStatesEnded(Store& store, CommitId commit, StateId after, int64_t limit) {
  return QueryAll(store, DecodeState,
                  "SELECT * FROM states INDEXED BY states_ended WHERE until = ? AND id > ?"
                  " ORDER BY id LIMIT ?",
                  commit, after, limit);
}

}  // namespace datanotes
