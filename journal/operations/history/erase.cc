// erase_note: the stores that were set aside first, since nobody sees those, and then one commit
// that also purges the log.

#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/link_files.h"
#include "base/path.h"
#include "journal/commit/erasing.h"
#include "journal/commit/erasure_events.h"
#include "journal/commit/recorder.h"
#include "journal/operations/history/forget.h"
#include "journal/operations/history/traces.h"
#include "journal/store/erasure.h"
#include "journal/store/log.h"
#include "platform/env.h"

namespace datanotes {
namespace {

class Eraser {
 public:
  Eraser(const Forgetting& call, const StoreLock& lock, const Snapshot& snapshot, std::string path)
      : files_(call.engine.files()),
        home_(call.engine.home()),
        patience_(call.timeout),
        lock_(lock),
        snapshot_(snapshot),
        path_(std::move(path)) {
    traces_.push_back(FindTraces(snapshot.store(), snapshot.schema(), path_));
    const std::string folder(FolderOf(home_.store));
    const auto entries = env().OpenFiles(folder)->List("");
    for (const FolderEntry& entry : entries.value_or(std::vector<FolderEntry>())) {
      if (!entry.name.starts_with("replaced-") || !entry.name.ends_with(".db")) continue;
      set_aside_.push_back(Store::Open(JoinPath(folder, entry.name)));
      traces_.push_back(FindTraces(*set_aside_.back(), snapshot.schema(), path_, states()));
    }
  }

  // So that a call which failed, or was killed, is made good by the next.
  void FinishEarlier() {
    FinishErasure(lock_, files_, home_, snapshot_.store(), patience_);
    for (const auto& store : set_aside_) ScrubStore(*store, patience_);
  }

  // Finds the files to delete, and gives the answer.
  Json Plan() {
    TrashedCopies trashed = FindTrashedCopies(files_, snapshot_, path_, traces_);
    if (trashed.certain.empty() &&
        std::ranges::all_of(traces_, [](const Traces& each) { return each.states.empty(); })) {
      FailNoNote();
    }
    for (const State& state : states()) {
      if (state.until == 0) doomed_.push_back(RequireFile(state.path));
    }
    std::ranges::sort(doomed_);
    doomed_.insert(doomed_.end(), trashed.certain.begin(), trashed.certain.end());
    list_ = ListForErasing(files_, doomed_);

    const Purged purged = PlanPurge(snapshot_.store(), states());
    Json versions = Json::array();
    for (const auto& [table, numbers] : purged.versions) {
      versions.push_back({{"table", snapshot_.catalog().NameOf(table)}, {"versions", numbers}});
    }
    return {{"ok", true},
            {"op", "erase_note"},
            {"path", path_},
            {"notes", CountNotes(traces_.front())},
            {"files", doomed_},
            {"versions", std::move(versions)},
            {"migrations_expired", purged.migrations},
            {"remains",
             {{"clones", FindClones(snapshot_, traces_.front())},
              {"links", FindLinkers(snapshot_, traces_.front())},
              {"namesakes", trashed.doubtful}}}};
  }

  // Gives the revision.
  CommitId Run(const Json& actor) {
    // Even one that has no state of the note may have its text, from a look that was killed.
    for (size_t i = 0; i < set_aside_.size(); ++i) {
      Store& store = *set_aside_[i];
      store.Write(Store::Sync::kNow, [&] { Purge(store, traces_[i + 1].states, path_, ""); });
      ScrubStore(store, patience_);
    }
    const Snapshot after = CommitAndPurge(actor);
    try {
      FinishErasure(lock_, files_, home_, after.store(), patience_);
    } catch (const Error& error) {
      Fail(error.code(),
           "'{}' has left the history, but its bytes may still be on the disk: {}. Then call "
           "erase_note again",
           path_, error.what());
    }
    RenewDerivedFiles(lock_, home_, after);
    for (const std::string& path : doomed_) {
      if (StatPath(files_, path).type == FileType::kMissing) continue;
      Fail(Code::kConstraint,
           "'{}' was saved again while it was being erased; close it, and call erase_note again",
           path);
    }
    return after.head().commit;
  }

 private:
  const std::vector<State>& states() const { return traces_.front().states; }

  const std::string& RequireFile(const std::string& path) const {
    if (StatPath(files_, path).type == FileType::kFile) return path;
    Fail(Code::kInvalid,
         "'{}' is a symlink or no regular file, so its text lies elsewhere; delete it by hand, and "
         "then call erase_note",
         path);
  }

  [[noreturn]] void FailNoNote() const {
    for (auto state = traces_.front().others.rbegin(); state != traces_.front().others.rend();
         ++state) {
      const auto note = state->path == path_ ? snapshot_.Find(state->note) : std::nullopt;
      if (!note) continue;
      Fail(Code::kInvalid, "the note that was at '{}' has moved to '{}'; give that path", path_,
           note->path());
    }
    if (WasErased(snapshot_.store(), path_)) {
      Fail(Code::kInvalid, "'{}' has been erased already, and nothing of it is left", path_);
    }
    Fail(Code::kInvalid,
         "there is no note '{}', and history knows of none; give a note's path, or a deleted one's "
         "last path, as list_notes or note_history spells it",
         path_);
  }

  Snapshot CommitAndPurge(const Json& actor) const {
    const Json details = {
        {"summary", "erase a note"}, {"actor", actor}, {"user_name", env().UserName()}};
    Changeset changeset{.catalog = snapshot_.shared_catalog(),
                        .authorship = {.at = Now(), .op = "erase_note", .details = details}};
    for (const State& state : states()) {
      if (state.until == 0) changeset.removed.push_back(state.note);
    }
    const std::vector<Event> events = ErasureEvents(snapshot_, states());
    const auto amend = [&](LogEntry& entry) {
      std::erase_if(entry.events, [](const Event& event) { return event.before != 0; });
      for (Event event : events) {
        const auto version = std::ranges::find(entry.versions, event.table, &Version::table);
        if (version != entry.versions.end()) event.version = version->number;
        entry.events.push_back(std::move(event));
      }
      Purge(snapshot_.store(), states(), path_, list_);
    };
    return RecordCommit(snapshot_, std::move(changeset), {.amend = amend}).snapshot;
  }

  Files& files_;
  const Home& home_;
  std::chrono::milliseconds patience_;
  const StoreLock& lock_;
  const Snapshot& snapshot_;
  std::string path_;
  std::vector<std::shared_ptr<Store>> set_aside_;
  std::vector<Traces> traces_;  // In the store, and then in each of those.
  std::vector<std::string> doomed_;
  std::string list_;
};

}  // namespace

Json EraseNote(const Forgetting& call, std::string_view path, const Json& actor) {
  call.engine.RequireStore();
  Json answer;
  call.engine.Exclusively(call.timeout, [&](const StoreLock& lock, const Snapshot& snapshot) {
    // A path that is given as list_notes shows it need not be one that we would make.
    const std::string given = snapshot.AtExactPath(path) ? std::string(path) : SafePath(path);
    const auto present = snapshot.AtPath(given);
    if (!IsNotePath(given) && !LinkFileAt(given)) {
      Fail(Code::kInvalid,
           "'{}' is no note: its path must end in .md. An attachment's bytes are not kept, so "
           "deleting its file is enough",
           given);
    }
    Eraser eraser(call, lock, snapshot, present ? std::string(present->path()) : given);
    if (!call.dry_run) eraser.FinishEarlier();
    answer = eraser.Plan();
    if (!call.dry_run) answer["revision"] = eraser.Run(actor);
    answer["dry_run"] = call.dry_run;
  });
  if (!call.dry_run) call.engine.RefreshWithStore();
  return answer;
}

}  // namespace datanotes
