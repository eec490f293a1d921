#include "journal/history/note_changes.h"

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/history/past_vault.h"
#include "journal/store/log.h"
#include "journal/store/note_states.h"

namespace datanotes {
namespace {

// Leaves out the sides that are no notes, and gives whether a note has changed.
bool KeepNoteSides(NoteChange& change) {
  auto& before = change.before;
  auto& after = change.after;
  for (std::optional<State>* side : {&before, &after}) {
    const bool note =
        *side && ((*side)->kind == NoteKind::kNote || (*side)->kind == NoteKind::kUnreadable);
    if (!note) side->reset();
  }
  if (!before || !after) return before || after;
  // A hole has no digest, but a state that only joins or leaves a table has the same text.
  if (before->is_hole() || after->is_hole()) {
    return before->path != after->path || before->table == after->table;
  }
  return change.ChangesFile();
}

Commit HeadCommit(const Snapshot& snapshot) {
  return {.id = snapshot.head().commit, .last_state = snapshot.head().last_state};
}

RevisionRange KeptPart(const Snapshot& snapshot, RevisionRange range) {
  return {std::max(range.oldest, EarliestRevision(snapshot.store())),
          std::min(range.newest, snapshot.head().commit)};
}

NoteChange ChangeThatBegan(Store& store, State state) {
  NoteChange change{.revision = state.since};
  if (state.previous != 0) change.before = LastEndedState(store, state.note, state.since);
  if (change.before && change.before->until != state.since) change.before.reset();
  change.after = std::move(state);
  return change;
}

// For each commit, the states that it began, and then those that it ended for good.
class VaultChangeReader final : public NoteChanges {
 public:
  VaultChangeReader(Snapshot snapshot, RevisionRange range)
      : snapshot_(std::move(snapshot)), left_(range) {}

  std::optional<NoteChange> Next() override {
    while (page_.empty() && left_.oldest <= left_.newest) {
      CheckInterrupt();
      snapshot_.store().Read([&] { begun_ ? ReadEnded() : ReadBegun(); });
    }
    if (page_.empty()) return std::nullopt;
    NoteChange change = std::move(page_.front());
    page_.pop_front();
    return change;
  }

 private:
  static constexpr int64_t kPage = 64;

  void ReadBegun() {
    Store& store = snapshot_.store();
    const auto commit = FindCommit(store, left_.newest);
    if (!commit) Fail(Code::kInvalid, "the history was vacuumed while it was being read");
    std::vector<State> states = PageOfStatesBegun(store, *commit, after_, kPage);
    begun_ = std::ssize(states) < kPage;
    after_ = begun_ ? 0 : states.back().id;
    for (State& state : states) {
      NoteChange change = ChangeThatBegan(store, std::move(state));
      if (change.before) surviving_.insert(change.note());
      Add(std::move(change));
    }
  }

  void ReadEnded() {
    std::vector<State> states = PageOfStatesEnded(snapshot_.store(), left_.newest, after_, kPage);
    const bool last_page = std::ssize(states) < kPage;
    after_ = last_page ? 0 : states.back().id;
    for (State& state : states) {
      if (!surviving_.contains(state.note)) Add({{.before = std::move(state)}, left_.newest});
    }
    if (!last_page) return;
    --left_.newest;
    begun_ = false;
    surviving_ = {};
  }

  void Add(NoteChange change) {
    if (KeepNoteSides(change)) page_.push_back(std::move(change));
  }

  Snapshot snapshot_;
  RevisionRange left_;  // Its newest is the commit that is being read.
  bool begun_ = false;  // Whether all the states that it began have been read.
  StateId after_ = 0;
  std::unordered_set<NoteId> surviving_;
  std::deque<NoteChange> page_;
};

// Walks back through the states of each note, and merges them.
class NoteChangeReader final : public NoteChanges {
 public:
  NoteChangeReader(Snapshot snapshot, RevisionRange range, std::span<const NoteId> notes)
      : snapshot_(std::move(snapshot)), oldest_(range.oldest) {
    const auto newest = FindCommit(snapshot_.store(), range.newest);
    if (!newest || range.newest < range.oldest) return;
    for (const NoteId note : notes) Queue(note, StateOfNote(snapshot_, *newest, note), newest->id);
  }

  std::optional<NoteChange> Next() override {
    while (!next_.empty()) {
      CheckInterrupt();
      NoteChange change = std::move(next_.extract(next_.begin()).mapped());
      Queue(change.note(), change.before, change.revision - 1);
      if (KeepNoteSides(change)) return change;
    }
    return std::nullopt;
  }

 private:
  // The note's last change up to `commit`, after which it had `state`.
  void Queue(NoteId note, std::optional<State> state, CommitId commit) {
    NoteChange change;
    if (state) {
      change = ChangeThatBegan(snapshot_.store(), *std::move(state));
    } else if (auto last = LastEndedState(snapshot_.store(), note, commit)) {
      change.revision = last->until;
      change.before = std::move(last);
    }
    // In one revision, a note that takes a path comes after the one that is deleted there.
    const std::pair order(-change.revision, !change.after);
    if (change.revision >= oldest_) next_.emplace(order, std::move(change));
  }

  Snapshot snapshot_;
  CommitId oldest_;
  std::multimap<std::pair<CommitId, bool>, NoteChange> next_;
};

}  // namespace

std::unique_ptr<NoteChanges> ChangesOfVault(const Snapshot& snapshot, RevisionRange range) {
  return std::make_unique<VaultChangeReader>(snapshot, KeptPart(snapshot, range));
}

std::unique_ptr<NoteChanges> ChangesOfNotes(const Snapshot& snapshot, RevisionRange range,
                                            std::span<const NoteId> notes) {
  return std::make_unique<NoteChangeReader>(snapshot, KeptPart(snapshot, range), notes);
}

std::string KnownSpelling(const Snapshot& snapshot, std::string path) {
  const auto today = snapshot.AtPath(path);
  if (today && today->path() == path) return path;
  const std::vector<NoteId> once = NotesOnceAt(snapshot, path);
  if (today && (once.empty() || std::ranges::count(once, today->id()) != 0)) {
    return std::string(today->path());
  }
  if (!once.empty()) return path;
  for (std::string& old : EndedPaths(snapshot.store())) {
    if (SameName(old, path)) return std::move(old);
  }
  return path;
}

std::vector<NoteId> NotesMeantBy(const Snapshot& snapshot, std::string_view path) {
  Store& store = snapshot.store();
  std::vector<NoteId> notes;
  const auto today = snapshot.AtExactPath(path);
  if (today) notes.push_back(today->id());
  const std::vector<NoteId> once = NotesOnceAt(snapshot, path);
  for (const NoteId note : once) {
    if (snapshot.Find(note)) continue;
    auto last = StateOfNote(snapshot, HeadCommit(snapshot), note);
    if (!last) last = LastEndedState(store, note, snapshot.head().commit);
    if (last && last->path == path) notes.push_back(note);
  }
  if (notes.empty() && !once.empty()) notes.push_back(once.front());
  return notes;
}

std::vector<NoteId> NotesOnceAt(const Snapshot& snapshot, std::string_view path) {
  std::vector<NoteId> notes = NotesEndedAtPath(snapshot.store(), path, snapshot.head().commit);
  if (const auto last = StateAtPath(snapshot, HeadCommit(snapshot), path)) {
    std::erase(notes, last->note);
    notes.insert(notes.begin(), last->note);
  }
  return notes;
}

void RequireKnownAbsence(const Snapshot& snapshot, const Commit& commit, std::string_view path) {
  if (!IsNotePath(path)) return;
  for (const NoteId note : NotesOnceAt(snapshot, path)) {
    if (!MayHaveExisted(snapshot, commit, note)) continue;
    Fail(Code::kInvalid,
         "any text that '{}' had at revision {} was not kept, since the history of that time, as "
         "from git, never had the note; note_history lists its revisions",
         path, commit.id);
  }
}

}  // namespace datanotes
