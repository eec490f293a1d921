#include "journal/capture/ledger.h"

#include <algorithm>
#include <utility>

#include "journal/capture/observe.h"
#include "journal/rules/census.h"
#include "journal/snapshot/cache.h"
#include "journal/store/collector.h"
#include "vault/error.h"

namespace datanotes {

Ledger::Ledger(Files& files, Watcher& watcher, std::optional<Home> home)
    : files_(files),
      watcher_(watcher),
      home_(std::move(home)),
      store_(home_ ? Store::Open(home_->store) : Store::InMemory()),
      snapshot_(store_),
      doubt_{.folders = {""}} {
  if (auto cached = home_ ? LoadCache(home_->cache, store_) : std::nullopt) snapshot_ = *cached;
}

void Ledger::Hear(const Activity& activity) {
  doubt_.Add(activity);
  writing_ = activity.writing;
}

void Ledger::Locked(const std::function<void()>& work) {
  // Long enough for another process's first reading of a very large vault.
  constexpr std::chrono::minutes kPatience{2};
  const auto lock = home_ ? FileLock::Take(home_->store_lock, kPatience) : std::nullopt;
  if (home_ && !lock) {
    Fail(Code::kBusy, "another process has held {} for two minutes; is it stopped?",
         home_->store_lock);
  }
  work();
}

void Ledger::ReadLog() {
  const Advance advance = ReadAdvance(snapshot_);
  if (advance.head.commit == snapshot_.head().commit) {
    // A cached head does not know where the feed ends.
    if (advance.head.last_seq != snapshot_.head().last_seq) {
      snapshot_ = snapshot_.With(advance.head, advance.catalog, {});
    }
    return;
  }
  for (const auto& [note, record] : advance.changes) {
    if (record && record->trusted == 0) doubt_.files.insert(record->path);
  }
  Adopt(Advanced(snapshot_, advance));
}

void Ledger::CatchUp() {
  ReadLog();
  if (!home_) return;
  std::vector<std::string> paths;
  try {
    if (auto recorded = PreparedCommit::Recover(files_, *home_, snapshot_, paths)) {
      Adopt(recorded->snapshot);
    }
  } catch (...) {
    unfinished_ = unfinished_ || !paths.empty();
    throw;
  }
  doubt_.files.insert(paths.begin(), paths.end());
  unfinished_ = false;
}

std::optional<int64_t> Ledger::Capture(bool patient, const std::function<Activity()>& drain) {
  CatchUp();
  if (home_) CollectIfDue(*store_, Now());
  if (doubt_.empty()) return std::nullopt;
  Observation seen = Observe(files_, watcher_, snapshot_, doubt_, writing_);
  Changeset& changeset = seen.changeset;
  const bool is_import = snapshot_.head().commit == 0;
  const bool changed = is_import || ChangesLog(snapshot_, changeset);

  // A file that changed while we looked may have been read half-way through its save.
  const Activity meanwhile = drain();
  const bool overtaken = std::any_of(meanwhile.files.begin(), meanwhile.files.end(),
                                     [&](const std::string& path) { return doubt_.Covers(path); });
  const int64_t now = Now() * 1'000'000;
  if (patient && (changed || seen.failure) && (overtaken || seen.unsettled_until > now)) {
    return overtaken ? now : seen.unsettled_until;
  }
  if (seen.failure) std::rethrow_exception(seen.failure);

  if (changed) {
    const bool by_file = !watching_ && !is_import && seen.newest != 0;
    changeset.authorship.at = by_file ? std::min(seen.newest, Now()) : Now();
    Adopt(RecordCommit(snapshot_, std::move(changeset)).snapshot);
  } else if (!changeset.unlogged.empty()) {
    Adopt(Advanced(snapshot_, {snapshot_.head(), changeset.catalog, changeset.unlogged}));
  }
  doubt_ = {.files = {seen.retry.begin(), seen.retry.end()}};
  doubt_.Add(meanwhile);
  watching_ = true;
  return std::nullopt;
}

Recorded Ledger::Finish(PreparedCommit& commit) {
  unfinished_ = true;
  for (std::string& path : commit.paths()) doubt_.files.insert(std::move(path));
  ReadLog();
  Recorded recorded = commit.Finish(snapshot_);
  Adopt(recorded.snapshot);
  unfinished_ = false;
  return recorded;
}

void Ledger::Adopt(Snapshot snapshot) {
  const bool new_columns = &snapshot.base() != &snapshot_.base();
  snapshot_ = std::move(snapshot);
  if (new_columns && home_) SaveCache(home_->cache, snapshot_);
}

void Ledger::Close() {
  // With another metastore than the cache's, each start would have to look at every note again.
  if (!home_ || snapshot_.shared_catalog() == snapshot_.WithoutOverlay().shared_catalog()) return;
  if (const auto lock = FileLock::Take(home_->store_lock, std::chrono::milliseconds(0))) {
    Adopt(snapshot_.Rebuilt(snapshot_.head(), snapshot_.shared_catalog(), {}, CountNoteProblems));
  }
}

}  // namespace datanotes
