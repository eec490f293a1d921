#pragma once

#include <cstdint>
#include <vector>

#include "journal/store/records.h"
#include "journal/store/store.h"

// The states that came and went, a page at a time.
namespace datanotes {

// Up to `limit` of the rows of `version`, with `after` < id <= `last`, by id.
std::vector<State> RowStates(Store& store, const Version& version, StateId after, StateId last,
                             int64_t limit);

// Up to `limit` of the rows that the table had at commit `from` and no longer had, unchanged, at
// `version`. They follow `after`, which is the last of the page before, or else all zero.
std::vector<State> ReplacedRowStates(Store& store, CommitId from, const Version& version,
                                     const State& after, int64_t limit);

// The states of all files at commit `from` that had ended by commit `to`, as far as they are kept.
std::vector<State> StatesEndedBetween(Store& store, CommitId from, CommitId to);

// The notes that have come into being, or back into it, between `commit` and `horizon`.
std::vector<NoteId> NotesMadeAfter(Store& store, const Commit& commit, CommitId horizon);

// The states that `commit` added, as far as they are kept, by id.
std::vector<State> StatesAddedBy(Store& store, const Commit& commit);

}  // namespace datanotes
