#include "journal/capture/journal.h"

#include <algorithm>
#include <utility>

#include "journal/capture/ledger.h"
#include "journal/capture/metastore_file.h"
#include "journal/capture/observe.h"
#include "vault/error.h"
#include "vault/parallel.h"
#include "vault/progress.h"

namespace datanotes {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

// "" if it has none, or if that cannot be told. A refresh will say why.
std::string VaultId(Files& files) {
  try {
    auto file = ReadMetastoreFile(files);
    return file ? ParseSchema(std::move(file->path), std::move(file->contents.bytes))->id : "";
  } catch (const Error&) {
    return "";
  }
}

bool IsStoreFailure(const Error& error) {
  return error.code() == Code::kCorrupt || error.code() == Code::kFull ||
         error.code() == Code::kIo || error.code() == Code::kDenied;
}

}  // namespace

std::function<std::unique_ptr<Files>(const std::string& root)> Journal::open_files = OpenDisk;

Journal::Journal(std::string root)
    : root_(std::move(root)), files_(open_files(root_)), watcher_(OpenWatcher(root_)) {
  OpenStore();
  Publish();
}

Journal::~Journal() {
  StopWatching();
  try {
    if (real_ && !stand_in_) real_->Close();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it only saves time later.
  }
}

void Journal::OpenStore() {
  try {
    if (home_.store.empty()) home_ = FindHome(root_, VaultId(*files_));
    real_ = std::make_unique<Ledger>(*files_, *watcher_, home_);
  } catch (const Error&) {
    const std::lock_guard lock(published_mutex_);
    store_failure_ = std::current_exception();
  }
}

Ledger& Journal::ledger() {
  if (!real_ && !stand_in_) stand_in_ = std::make_unique<Ledger>(*files_, *watcher_, std::nullopt);
  return stand_in_ ? *stand_in_ : *real_;
}

Activity Journal::Drain() {
  Activity activity = watcher_->Drain();
  if (!activity.empty()) ++activity_;
  if (real_) real_->Hear(activity);
  if (stand_in_) stand_in_->Hear(activity);
  return activity;
}

void Journal::Publish() {
  const Snapshot& snapshot = ledger().snapshot();
  std::unique_lock lock(published_mutex_);
  if (!stand_in_) store_failure_ = nullptr;
  const bool new_commit = published_ && published_->head().commit != snapshot.head().commit;
  const bool new_id = published_ && published_->schema().id != snapshot.schema().id;
  published_ = snapshot;
  lock.unlock();
  if (new_commit) listeners_.Call();
  if (new_id && !stand_in_ && !snapshot.schema().id.empty()) FindHome(root_, snapshot.schema().id);
}

std::optional<int64_t> Journal::Capture(Need need, bool patient) {
  const auto capture = [&](Ledger& ledger) {
    std::optional<int64_t> unsettled;
    ledger.Locked([&] { unsettled = ledger.Capture(patient, [&] { return Drain(); }); });
    return unsettled;
  };
  if (!real_ && need == Need::kStore) OpenStore();
  try {
    if (real_ && !real_->damaged()) {
      const auto unsettled = capture(*real_);
      stand_in_ = nullptr;
      return unsettled;
    }
    if (real_) real_->snapshot().store().FailDamaged("it could not be read");
  } catch (const Error& error) {
    if (!IsStoreFailure(error) || real_->unfinished()) throw;
    const std::lock_guard lock(published_mutex_);
    store_failure_ = std::current_exception();
  }
  if (!stand_in_) stand_in_ = std::make_unique<Ledger>(*files_, *watcher_, std::nullopt);
  if (need == Need::kStore) RequireStore();
  return capture(*stand_in_);
}

Snapshot Journal::Settle(Need need, milliseconds patience) {
  std::optional<Clock::time_point> deadline;
  for (;;) {
    std::unique_lock lock(mutex_);
    Drain();
    if (need == Need::kNotes && ledger().settled() && !ledger().damaged())
      return ledger().snapshot();
    if (!deadline) deadline = Clock::now() + patience;
    const auto unsettled = Capture(need, Clock::now() < *deadline);
    if (!unsettled) {
      Publish();
      return ledger().snapshot();
    }
    lock.unlock();
    const auto left = std::chrono::nanoseconds(*deadline - Clock::now()).count();
    AwaitActivity(std::min(*unsettled, Now() * 1'000'000 + left));
  }
}

// Another thread may drain what we wait for, so this looks at the count and not at the watcher.
void Journal::AwaitActivity(int64_t until) {
  for (const uint64_t seen = activity_; seen == activity_ && Now() * 1'000'000 <= until;) {
    Heed();
    if (stopping_) Fail(Code::kInterrupted, "the vault is being closed");
    std::this_thread::sleep_for(milliseconds(1));
    const std::lock_guard lock(mutex_);
    Drain();
  }
}

Snapshot Journal::Refresh() { return Settle(Need::kNotes, kSettleTime); }

Snapshot Journal::RefreshWithStore() { return Settle(Need::kStore, kSettleTime); }

Snapshot Journal::Latest() {
  const std::lock_guard lock(published_mutex_);
  return *published_;
}

std::shared_ptr<void> Journal::Subscribe(std::function<void()> listener) {
  return listeners_.Add(std::move(listener));
}

void Journal::RequireStore() const {
  const std::lock_guard lock(published_mutex_);
  if (store_failure_) std::rethrow_exception(store_failure_);
}

bool Journal::has_store() const {
  const std::lock_guard lock(published_mutex_);
  return !store_failure_;
}

FileLock Journal::TakeTurn(milliseconds timeout) {
  if (home_.store.empty()) RefreshWithStore();
  // Whoever has just had the turn must pass the one who waits, or a busy writer would keep it.
  const auto deadline = Clock::now() + timeout;
  const auto next_in_line = FileLock::Take(home_.queue_lock, timeout);
  const auto left = std::chrono::ceil<milliseconds>(deadline - Clock::now());
  auto turn = next_in_line ? FileLock::Take(root_, std::max(left, milliseconds(0))) : std::nullopt;
  if (!turn) {
    Fail(Code::kBusy,
         "database is locked: another writer has had {} for over {} ms; end its transaction, or "
         "raise PRAGMA busy_timeout",
         root_, timeout.count());
  }
  return *std::move(turn);
}

std::unique_ptr<PreparedCommit> Journal::Prepare(const Snapshot& start, Changeset changeset) {
  const Snapshot head = Refresh();
  RequireStore();
  if (!SameCatalog(head.catalog(), start.catalog())) {
    Fail(Code::kConstraint, "'{}' was edited outside this transaction; run it again",
         head.schema().path);
  }
  try {
    return std::make_unique<PreparedCommit>(*files_, home_, start, std::move(changeset));
  } catch (...) {
    const std::lock_guard lock(mutex_);
    real_->MarkUnfinished();
    throw;
  }
}

Recorded Journal::Finish(std::unique_ptr<PreparedCommit> commit) {
  const CallerScope uninterrupted(nullptr);
  const std::lock_guard lock(mutex_);
  std::optional<Recorded> recorded;
  real_->MarkUnfinished();
  real_->Locked([&] {
    // It must die under the lock: whoever comes next takes a living writer for a patient one.
    const auto dying = std::move(commit);
    recorded = real_->Finish(*dying);
    Publish();
  });
  return *std::move(recorded);
}

void Journal::Discard(std::unique_ptr<PreparedCommit> commit) {
  try {
    commit->Discard();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    real_->MarkUnfinished();
    throw;
  }
}

void Journal::Exclusively(milliseconds timeout, const std::function<void(const Snapshot&)>& work) {
  const FileLock turn = TakeTurn(timeout);
  RefreshWithStore();
  const std::lock_guard lock(mutex_);
  real_->Locked([&] {
    real_->CatchUp();
    work(real_->snapshot());
  });
}

void Journal::StartWatching() {
  thread_ = StartThread([this] { Watch(); });
}

void Journal::StopWatching() {
  if (!thread_.joinable()) return;
  stopping_ = true;
  watcher_->Wake();
  thread_.join();
}

// Edits that come in a burst, as a checkout's do, are one commit: it waits for a quiet moment.
void Journal::Watch() {
  constexpr milliseconds kQuiet{50};
  constexpr milliseconds kLongestBurst{400};
  constexpr milliseconds kIdle{1000};
  bool failing = false;
  while (!stopping_) {
    bool active = watcher_->Wait(kIdle);
    try {
      for (const auto end = Clock::now() + kLongestBurst; active && Clock::now() < end;) {
        std::unique_lock lock(mutex_);
        Drain();
        if (!listeners_.empty() && !stand_in_) {
          real_->Locked([&] { real_->CatchUp(); });
          Publish();
        }
        lock.unlock();
        if (listeners_.empty()) std::this_thread::sleep_for(milliseconds(2));
        active = !stopping_ && watcher_->Wait(kQuiet);
        failing = false;
      }
      if (!stopping_ && !failing) Settle(Need::kNotes, kSettleTime);
    } catch (const std::exception&) {
      failing = true;  // The next statement meets the same failure, and can report it.
    }
  }
}

void Journal::BeforeFork() {
  mutex_.lock();
  if (real_) real_->snapshot().store().BeforeFork();
}

void Journal::AfterFork(bool in_child) {
  if (real_) real_->snapshot().store().AfterFork(in_child);
  mutex_.unlock();
}

}  // namespace datanotes
