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

}  // namespace datanotes
