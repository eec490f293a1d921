#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "journal/store/records.h"
#include "journal/store/store.h"

// Finding commits by time, and states by note, path or commit. Holes are states too. Each reading
// costs a logarithm, and what it gives.
namespace datanotes {

// The last kept commit up to `horizon` that was made at or before `instant`.
std::optional<Commit> CommitAtTime(Store& store, Instant instant, CommitId horizon);
// The first kept commit from `commit` on.
std::optional<Commit> FirstCommitFrom(Store& store, CommitId commit);

// The state that had exactly this path after `commit`, if it has ended since.
std::optional<State> EndedStateAtPath(Store& store, std::string_view path, CommitId commit);
// The first of a note's states that ended after `commit`. It may have begun after it too.
std::optional<State> FirstStateEndedAfter(Store& store, NoteId note, CommitId commit);
// The last of a note's states that had ended by `commit`.
std::optional<State> LastEndedState(Store& store, NoteId note, CommitId commit);

// The notes with a state at exactly this path that had ended by `commit`, the latest first.
std::vector<NoteId> NotesEndedAtPath(Store& store, std::string_view path, CommitId commit);
// The states at exactly this path that have ended.
std::vector<StateId> StatesEndedAtPath(Store& store, std::string_view path);
// Every path at which a state has ended.
std::vector<std::string> EndedPaths(Store& store);

struct Life {
  StateId state = 0;
  CommitId since = 0;
  CommitId until = 0;
};
// Those of the table's states that ended after commit `from` and by `to`, in that order.
std::vector<Life> LivesOfRows(Store& store, TableId table, CommitId from, CommitId to);

// Up to `limit` of the states that a commit began, or ended, with ids above `after`, by id.
std::vector<State> PageOfStatesBegun(Store& store, const Commit& commit, StateId after,
                                     int64_t limit);
std::vector<State> PageOfStatesEnded(Store& store, CommitId commit, StateId after, int64_t limit);

}  // namespace datanotes
