#include "journal/history/past_vault.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/link_files.h"
#include "base/path.h"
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

// Where the text of a state is to be had: nullopt for a hole. One that history does not keep may be
// its note's text today all the same, as after a move.
std::optional<State> WithText(const Snapshot& snapshot, State state) {
  const bool has_text = IsNotePath(state.path) || LinkFileAt(state.path);
  if (state.kept() || !has_text) return state;
  const auto today = snapshot.Find(state.note);
  if (state.digest == 0 || !today || today->header().state == 0 ||
      today->header().digest != state.digest) {
    return std::nullopt;
  }
  state.front = today->header().front;
  state.body = today->header().body;
  return state;
}

std::shared_ptr<const Record> LoadPast(const Snapshot& snapshot, const Catalog& catalog,
                                       State state, Holes holes) {
  // A text that only undo still holds is not shown, but it does tell what its links named.
  const auto whole = holes == Holes::kAsToday && state.body ? state : WithText(snapshot, state);
  state.front = 0;
  state.body.reset();
  Record record = LoadRecord(catalog, snapshot.store(), whole ? *whole : state);
  record.not_kept = !whole;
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
              [&](size_t i) { records[i] = LoadPast(snapshot, *catalog, states[i], holes); });

  std::optional<NoteRef> hole;
  for (const auto& record : records) {
    if (record->not_kept && holes == Holes::kAsToday) continue;
    changes.push_back({record->note, record});
    if (record->not_kept && (!hole || record->path < hole->path())) hole.emplace(record);
  }
  return {snapshot.With(snapshot.head(), std::move(catalog), changes), std::move(hole)};
}

}  // namespace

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

std::optional<State> StateOfNote(const Snapshot& snapshot, const Commit& commit, NoteId note) {
  if (const auto today = snapshot.Find(note); today && IsCommittedBy(*today, commit)) {
    return FindState(snapshot.store(), today->header().state);
  }
  if (auto ended = FirstStateEndedAfter(snapshot.store(), note, commit.id)) {
    return ended->since <= commit.id ? ended : std::nullopt;
  }
  for (State& state : DisplacedStatesOf(snapshot, commit)) {
    if (state.note == note) return std::move(state);
  }
  return std::nullopt;
}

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
    changes.push_back({state->note, LoadPast(snapshot, *catalog, *state, Holes::kMarked)});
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

bool MayHaveExisted(const Snapshot& snapshot, const Commit& commit, NoteId note) {
  Store& store = snapshot.store();
  auto first = FirstStateEndedAfter(store, note, commit.id);
  if (const auto today = snapshot.Find(note); today && !first) {
    first = FindState(store, today->header().state);
  }
  return first && first->since > commit.id &&
         FindCommit(store, first->since).value().origin == CommitOrigin::kFirstLook;
}

bool IsHole(const Snapshot& snapshot, const State& state) { return !WithText(snapshot, state); }

std::string KeptText(const Snapshot& snapshot, const State& state) {
  const auto whole = WithText(snapshot, state);
  if (!whole) FailNotKept(state.path);
  if (whole->digest == 0) {
    Fail(Code::kInvalid,
         "'{}' could not be read at that time, so its text was not kept; choose another revision",
         state.path);
  }
  return ReadNoteText(snapshot.store(), *whole);
}

}  // namespace datanotes
