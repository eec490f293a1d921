#include "journal/history/past_vault.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "journal/history/history.h"
#include "journal/history/past_catalog.h"
#include "journal/links/resolve.h"
#include "journal/store/commit_times.h"
#include "journal/store/log.h"
#include "journal/store/note_states.h"
#include "journal/store/texts/texts.h"
#include "platform/parallel.h"

namespace datanotes {
namespace {

enum class Holes : bool { kAsToday, kMarked };

bool HadText(const State& state) {
  return NoteHeader{.digest = state.digest, .kind = state.kind}.has_text();
}

// A hole is filled if its note has that very text today, as after a move.
State Mended(const Snapshot& snapshot, State state) {
  const auto today = state.body ? std::nullopt : snapshot.Find(state.note);
  if (today && today->header().state != 0 && today->header().digest == state.digest) {
    state.front = today->header().front;
    state.body = today->header().body;
  }
  return state;
}

std::shared_ptr<const Record> LoadPast(const Snapshot& snapshot, const Catalog& catalog,
                                       const State& old) {
  State state = Mended(snapshot, old);
  const bool hole = HadText(state) && !state.body;
  if (hole) state.front = 0;
  Record record = LoadRecord(catalog, snapshot.store(), state);
  record.not_kept = hole;
  if (const auto today = snapshot.Find(state.note); today && today->header().state == state.id) {
    record.stamp = today->header().stamp;
  }
  return std::make_shared<const Record>(std::move(record));
}

bool IsCommittedBy(const NoteRef& note, const Commit& commit) {
  return note.header().state != 0 && note.header().state <= commit.last_state;
}

// The states of `commit` that `snapshot` hides under changes which are not committed.
std::vector<State> DisplacedStatesOf(const Snapshot& snapshot, const Commit& commit) {
  std::vector<State> states;
  for (const StateId id : snapshot.DisplacedStates()) {
    auto state = id <= commit.last_state ? FindState(snapshot.store(), id) : std::nullopt;
    if (state) states.push_back(*std::move(state));
  }
  return states;
}

PastVault RollBack(const Snapshot& snapshot, const Commit& commit, Holes holes) {
  auto catalog = PastCatalog(snapshot, commit.id);
  std::vector<Change> changes;
  if (catalog->schema().text != snapshot.schema().text) changes = snapshot.Reread(*catalog);

  const History history(snapshot);
  for (const NoteId note : history.NotesMadeAfter(commit)) changes.push_back({note, nullptr});
  for (const NoteId note : snapshot.OverlaidNotes()) {
    const auto overlaid = snapshot.Find(note);
    if (overlaid && overlaid->header().state == 0) changes.push_back({note, nullptr});
  }

  std::vector<State> states = history.StatesEndedSince(commit.id);
  for (State& state : DisplacedStatesOf(snapshot, commit)) states.push_back(std::move(state));
  std::ranges::sort(states, {}, &State::id);  // The order in which their texts are packed.
  Records records(states.size());
  constexpr size_t kBatch = 256;
  ParallelFor("reading history", states.size(), kBatch,
              [&](size_t i) { records[i] = LoadPast(snapshot, *catalog, states[i]); });

  std::optional<NoteRef> hole;
  for (const auto& record : records) {
    if (record->not_kept && holes == Holes::kAsToday) continue;
    changes.push_back({record->note, record});
    if (record->not_kept && (!hole || record->path < hole->path())) hole.emplace(record);
  }
  return {snapshot.With(snapshot.head(), std::move(catalog), changes), std::move(hole)};
}

std::optional<State> StateAtPath(const Snapshot& snapshot, const Commit& commit,
                                 std::string_view path) {
  if (const auto today = snapshot.AtExactPath(path); today && IsCommittedBy(*today, commit)) {
    return FindState(snapshot.store(), today->header().state);
  }
  if (auto ended = EndedStateAtPath(snapshot.store(), path, commit.id)) return ended;
  for (State& state : DisplacedStatesOf(snapshot, commit)) {
    if (state.path == path) return std::move(state);
  }
  return std::nullopt;
}

}  // namespace

PastVault ReadPastVault(const Snapshot& snapshot, const Commit& commit) {
  return RollBack(snapshot, commit, Holes::kMarked);
}

Snapshot VaultAt(const Snapshot& snapshot, const Commit& commit) {
  return RollBack(snapshot, commit, Holes::kAsToday).snapshot;
}

Snapshot ReadPastNote(const Snapshot& snapshot, const Commit& commit, std::string_view path) {
  auto catalog = PastCatalog(snapshot, commit.id);
  std::vector<Change> changes;
  if (const auto state = StateAtPath(snapshot, commit, path)) {
    changes.push_back({state->note, LoadPast(snapshot, *catalog, *state)});
  }
  return snapshot.Emptied().With(snapshot.head(), std::move(catalog), changes);
}

// The log holds no file's time, so the commit's stands in once the file has another.
Instant ModifiedAsOf(const Snapshot& past, const NoteRef& note, const Commit& commit) {
  const Instant of_file = ModifiedAt(note);
  if (of_file != 0 && of_file <= commit.at + kClockSlackMs) return of_file;
  const auto state = FindState(past.store(), note.header().state);
  return FirstCommitFrom(past.store(), state ? state->since : commit.id).value_or(commit).at;
}

std::optional<std::string> KeptText(const Snapshot& snapshot, const State& state) {
  const State mended = Mended(snapshot, state);
  if (!HadText(mended) || !mended.body) return std::nullopt;
  return ReadNoteText(snapshot.store(), mended);
}

}  // namespace datanotes
