#include "journal/import/import.h"

#include <algorithm>
#include <array>
#include <exception>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/progress.h"
#include "journal/import/commit_reader.h"
#include "journal/import/erased_paths.h"
#include "journal/import/handover.h"
#include "journal/import/replay.h"
#include "journal/snapshot/cache.h"
#include "journal/store/log.h"
#include "journal/store/migrations.h"
#include "journal/store/succession.h"
#include "platform/env.h"
#include "platform/test_control.h"

namespace datanotes {
namespace {

void RequireHistoryOn(const Schema& schema) {
  if (schema.config.plain_history || std::ranges::any_of(schema.tables, &Table::history)) return;
  Fail(Code::kInvalid,
       R"('{}' turns history off, so nothing would be kept; call )"
       R"(configure_database('{{"history": true}}') first)",
       schema.path);
}

// Whether the commit is a change of definition, with whatever that did to the notes.
bool OnlyRedefines(Store& store, const Commit& commit, bool changes_notes) {
  constexpr auto kMixed = std::to_array<std::string_view>({"batch", "clone", "restore", "undo"});
  const auto is_op = [&](std::string_view stem) { return commit.op.starts_with(stem); };
  return commit.origin == CommitOrigin::kSql && MetastoreAt(store, commit.id).commit == commit.id &&
         (!changes_notes || std::ranges::none_of(kMixed, is_op));
}

// Throws unless the store has only the first look and changes of definition. Gives whether those
// have rewritten a note, whose earlier text git need not have.
bool RequireNoOwnHistory(const Snapshot& snapshot) {
  Store& store = snapshot.store();
  bool rewritten = false;
  for (CommitId id = snapshot.head().commit; id > 0; --id) {
    CheckInterrupt();
    const auto commit = FindCommit(store, id);
    if (!commit || commit->origin == CommitOrigin::kFirstLook) continue;
    bool changes_files = false;
    bool changes_notes = false;
    for (const StateChange& change : ChangesOf(store, *commit)) {
      if (!change.ChangesFile()) continue;
      changes_files = true;
      changes_notes = changes_notes ||
                      (change.after ? change.after : change.before)->kind != NoteKind::kAttachment;
    }
    if (commit->origin == CommitOrigin::kImport ||
        (changes_files && !OnlyRedefines(store, *commit, changes_notes))) {
      Fail(
          Code::kConstraint,
          R"(the vault has a history already (see revision {}, of {}), which an import would )"
          R"(replace and renumber; to set it aside, call import_git_history('{{"replace": true}}'))",
          id, FormatInstant(commit->at));
    }
    rewritten = rewritten || changes_notes;
  }
  return rewritten;
}

// `aside` is where to keep the old history, or "".
void PutInPlace(const Home& home, Store& old, Store& heir, const std::string& aside) {
  try {
    if (!aside.empty()) old.SaveAs(aside);
    home.RingAlarm();
    PausePoint("import_built");
    old.ReplaceWith(heir);
  } catch (const Error& error) {
    // After a failure of the disk it is not certain which history the file will be found to hold.
    if (!aside.empty() && error.code() != Code::kIo) env().Remove(aside);
    throw;
  }
  PausePoint("import_swapped");
}

// So that the next statement is planned on the new history. Should this fail, so will that one.
void TakeInImport(Engine& engine) {
  const CallerScope uninterrupted(nullptr);
  try {
    engine.RefreshWithStore();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the import itself is done.
  }
}

}  // namespace

Json ImportGitHistory(Engine& engine, const ImportOptions& options) {
  const Snapshot start = engine.RefreshWithStore();
  const GitBranch branch = GitBranch::Of(engine.root());
  RequireHistoryOn(start.schema());
  if (!options.replace) RequireNoOwnHistory(start);

  const PastMetastores metastores(branch, start.schema());
  const ErasedPaths erased(start.store(), branch);
  Replay replay(start.store().MakeScratch());
  Store& heir = replay.snapshot().store();
  const std::vector<std::string> indexes = DropNoteIndexes(heir);
  size_t erased_texts = 0;
  {
    CommitReader reader(branch, metastores);
    while (auto commit = reader.Next(replay.snapshot().shared_catalog())) {
      const size_t place = commit->place;
      Report("importing git's commits", place, branch.commits.size());
      erased_texts += erased.Censor(*commit);
      replay.Add(*std::move(commit), branch.commits[place], metastores.At(place));
    }
  }
  if (replay.counts().revisions == 0) {
    Fail(Code::kInvalid,
         "no commit of git's touches '{}', so there is nothing to import; commit the vault first",
         branch.folder);
  }
  RestoreNoteIndexes(heir, indexes);
  PausePoint("import_read");

  const Instant earliest = FindCommit(heir, 1).value().at;
  const std::string history_id = HistoryId(heir);
  std::string aside;
  engine.Exclusively(options.timeout, [&](const StoreLock& lock, const Snapshot& present) {
    Store& old = present.store();
    const bool keep_old = options.replace || RequireNoOwnHistory(present);
    erased.RequireCurrent(old);
    // Events expire by the time of their commit, so those that are carried over need one of today.
    replay.Finish(present, LastExpiredSeq(old) < present.head().last_seq);
    if (options.dry_run) return;
    const Snapshot handed_over = HandOver(present, replay.snapshot());
    if (keep_old) aside = engine.home().SetAsideStore(HistoryId(old));
    PutInPlace(engine.home(), old, heir, aside);
    const CallerScope uninterrupted(nullptr);
    SaveCache(lock, engine.home().cache, handed_over);
  });
  if (!options.dry_run) TakeInImport(engine);

  const Replay::Counts& counts = replay.counts();
  return {{"ok", true},
          {"op", "import_git_history"},
          {"commits", counts.revisions},
          {"revision", replay.snapshot().head().commit},
          {"earliest", FormatInstant(earliest)},
          {"moves", counts.moves},
          {"times_changed", counts.times_changed},
          {"files_unlike_git", counts.differing_files},
          {"passed_over",
           {{"unreadable_notes", counts.unreadable_notes},
            {"broken_metastores", metastores.broken()},
            {"erased_notes", erased_texts},
            {"symlinks", counts.symlinks},
            {"submodules", counts.submodules}}},
          {"history_id", options.dry_run ? Json() : Json(history_id)},
          {"old_store", aside.empty() ? Json() : Json(aside)},
          {"dry_run", options.dry_run}};
}

}  // namespace datanotes
