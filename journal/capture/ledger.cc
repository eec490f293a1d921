#include "journal/capture/ledger.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "journal/capture/observe.h"
#include "journal/commit/install.h"
#include "journal/rules/census.h"
#include "journal/snapshot/cache.h"
#include "journal/store/collector.h"
#include "vault/error.h"

namespace datanotes {
namespace {

constexpr auto kMoment = kSettleTime / 2;

// 0 if there is no such file.
uint64_t InodeAt(const std::string& path) {
  struct stat file {};
  return stat(path.c_str(), &file) == 0 ? file.st_ino : 0;
}

}  // namespace

Ledger::Ledger(Files& files, Watcher& watcher, std::optional<Home> home)
    : files_(files),
      watcher_(watcher),
      home_(std::move(home)),
      store_(home_ ? Store::Open(home_->store) : Store::InMemory()),
      store_inode_(home_ ? InodeAt(home_->store) : 0),
      snapshot_(store_),
      doubt_{.folders = {""}} {
  if (auto cached = home_ ? LoadCache(home_->cache, store_) : std::nullopt) snapshot_ = *cached;
}

void Ledger::RequireSound() const {
  if (home_ && InodeAt(home_->store) != store_inode_) {
    Fail(Code::kCorrupt,
         "the store '{}' was deleted or replaced while it was open; close each connection that "
         "this program has to the vault, and open it again",
         home_->store);
  }
  if (damaged()) store_->FailDamaged("it could not be read");
}

void Ledger::Hear(const Activity& activity) {
  doubt_.Add(activity);
  unclosed_ = activity.writing;
  if (activity.files.empty()) return;
  const auto now = std::chrono::steady_clock::now();
  while (!heard_.empty() && now - heard_.front().at > kMoment) heard_.pop_front();
  heard_.push_back({now, activity.files});
}

// A caller that is out of patience has waited for kSettleTime, so the latest saves began after it
// did.
Saves Ledger::SavesUnderWay(bool patient) const {
  Saves saves{.unclosed = {unclosed_.begin(), unclosed_.end()}};
  if (patient) return saves;
  const auto now = std::chrono::steady_clock::now();
  for (const Heard& heard : heard_) {
    if (now - heard.at <= kMoment) saves.latest.insert(heard.files.begin(), heard.files.end());
  }
  return saves;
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
  behind_ = true;
  const Leftover leftover = FindLeftover(files_, *home_, *store_);
  torn_ = false;
  if (leftover.plan) {
    const Plan& plan = *leftover.plan;
    Install(plan, [&] {
      ResumePlan(files_, plan, [&](size_t i) { return NewTextOf(*store_, plan.steps[i]); });
    });
    Adopt(RecordCommit(snapshot_, ReplayPlan(snapshot_, plan)).snapshot);
  }
  behind_ = leftover.has_writer;
}

void Ledger::Install(const Plan& plan, const std::function<void()>& install) {
  for (const FileStep& step : plan.steps) {
    if (!step.from.empty()) doubt_.files.insert(step.from);
    if (!step.to.empty()) doubt_.files.insert(step.to);
  }
  torn_ = true;
  install();
  torn_ = false;
}

std::optional<int64_t> Ledger::Capture(bool patient, const std::function<Activity()>& drain) {
  CatchUp();
  if (home_) CollectIfDue(*store_, Now());
  // The wait for the lock may have been long, and half of a rename is a delete.
  if (!doubt_.empty()) drain();
  if (doubt_.empty()) return std::nullopt;
  Observation seen = Observe(files_, watcher_, snapshot_, doubt_, SavesUnderWay(patient));
  Changeset& changeset = seen.changeset;
  const bool is_import = snapshot_.head().commit == 0;
  const bool changed = is_import || ChangesLog(snapshot_, changeset);

  // A file that changed while we looked may have been read half-way through its save.
  const Activity meanwhile = drain();
  const bool overtaken = std::any_of(meanwhile.files.begin(), meanwhile.files.end(),
                                     [&](const std::string& path) { return doubt_.Covers(path); });
  const int64_t now = FileTimeNow();
  if (patient && (changed || seen.failure) && (overtaken || seen.unsettled_until > now)) {
    return overtaken ? now : seen.unsettled_until;
  }
  if (seen.failure) std::rethrow_exception(seen.failure);

  if (changed) {
    if (!watching_ && !is_import) found_at_start_ = changeset.written.size();
    const bool by_file = !watching_ && !is_import && seen.newest != 0;
    changeset.authorship.at = by_file ? std::min(seen.newest, Now()) : Now();
    Adopt(RecordCommit(snapshot_, std::move(changeset)).snapshot);
  } else if (!changeset.unlogged.empty()) {
    Adopt(Advanced(snapshot_, {snapshot_.head(), changeset.catalog, changeset.unlogged}));
  }
  doubt_ = std::move(seen.left);
  doubt_.Add(meanwhile);
  watching_ = true;
  return std::nullopt;
}

Recorded Ledger::Finish(PreparedCommit& commit) {
  Install(commit.plan(), [&] { commit.Install(); });
  ReadLog();
  Recorded recorded = commit.AddToLog(snapshot_);
  Adopt(recorded.snapshot);
  behind_ = false;
  return recorded;
}

void Ledger::Adopt(Snapshot snapshot) {
  const bool new_columns = &snapshot.base() != &snapshot_.base();
  snapshot_ = std::move(snapshot);
  if (new_columns && home_) SaveCache(home_->cache, snapshot_);
}

void Ledger::Close() {
  // Each start reads the overlay's notes again, and under another metastore looks at every note.
  // Those that this start found are left to the next, so that its answer is not held up.
  constexpr size_t kLeastNotes = 64;
  constexpr size_t kShare = 256;
  const bool outgrown = snapshot_.OverlaidNotes().size() >
                        found_at_start_ + std::max(kLeastNotes, snapshot_.size() / kShare);
  const bool redefined = snapshot_.shared_catalog() != snapshot_.WithoutOverlay().shared_catalog();
  if (!home_ || !(outgrown || redefined)) return;
  if (const auto lock = FileLock::Take(home_->store_lock, std::chrono::milliseconds(0))) {
    Adopt(snapshot_.Rebuilt(snapshot_.head(), snapshot_.shared_catalog(), {}, CountNoteProblems));
  }
}

}  // namespace datanotes
