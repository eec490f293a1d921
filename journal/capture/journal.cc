#include "journal/capture/journal.h"

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <thread>
#include <utility>

#include "journal/capture/ledger.h"
#include "journal/capture/metastore_file.h"
#include "journal/capture/observe.h"
#include "vault/error.h"
#include "vault/progress.h"
#include "vault/test_control.h"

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

// A store that has failed is tried again by the next statement, unless trying is slow or hopeless.
Clock::time_point RetryTime(const Error& error, Clock::time_point tried_at) {
  constexpr milliseconds kSlow{250};
  constexpr int kRestFactor = 10;
  if (error.code() == Code::kCorrupt) return Clock::time_point::max();
  const auto took = Clock::now() - tried_at;
  return took < kSlow ? tried_at : tried_at + took * kRestFactor;
}

}  // namespace

std::function<std::unique_ptr<Files>(const std::string& root)> Journal::open_files = OpenDisk;

Journal::Journal(std::string root)
    : files_(open_files(root)), watcher_(OpenWatcher(root)), last_root_(std::move(root)) {
  try {
    OpenStore();
  } catch (const Error& error) {
    LoseStore(RetryTime(error, Clock::now()));
  }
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
  if (home_.store.empty()) home_ = FindHome(last_root_, VaultId(*files_));
  real_ = std::make_unique<Ledger>(*files_, *watcher_, home_);
}

void Journal::LoseStore(Clock::time_point retry_at) {
  retry_store_at_ = retry_at;
  if (!stand_in_) stand_in_ = std::make_unique<Ledger>(*files_, *watcher_, std::nullopt);
  const std::lock_guard lock(published_mutex_);
  store_failure_ = std::current_exception();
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
  if (new_id && !stand_in_ && !snapshot.schema().id.empty())
    FindHome(last_root_, snapshot.schema().id);
}

// A copy put at the vault's old path must not be given its store.
void Journal::FollowRoot() {
  std::string root = files_->Root();
  if (root == last_root_) return;
  if (real_ && !stand_in_) FindHome(root, real_->snapshot().schema().id);
  last_root_ = std::move(root);
}

std::optional<int64_t> Journal::Capture(Need need, bool patient) {
  const auto capture = [&](Ledger& ledger) {
    std::optional<int64_t> unsettled;
    ledger.Locked([&] { unsettled = ledger.Capture(patient, [&] { return Drain(); }); });
    return unsettled;
  };
  FollowRoot();
  const auto start = Clock::now();
  if (!stand_in_ || need == Need::kStore || start >= retry_store_at_) {
    try {
      if (!real_) OpenStore();
      real_->RequireSound();
      const auto unsettled = capture(*real_);
      stand_in_ = nullptr;
      return unsettled;
    } catch (const Error& error) {
      if (real_ && (!IsStoreFailure(error) || real_->torn())) throw;
      LoseStore(RetryTime(error, start));
    }
  }
  if (need == Need::kStore) RequireStore();
  return capture(*stand_in_);
}

Snapshot Journal::Settle(Need need) {
  for (auto deadline = Clock::time_point::max();;) {
    std::unique_lock lock(mutex_);
    Drain();
    const bool store_is_due = stand_in_ ? Clock::now() >= retry_store_at_ : real_->damaged();
    if (need == Need::kNotes && ledger().settled() && !store_is_due) return ledger().snapshot();
    const auto unsettled = Capture(need, Clock::now() < deadline);
    if (!unsettled) {
      Publish();
      return ledger().snapshot();
    }
    lock.unlock();
    deadline = std::min(deadline, Clock::now() + kSettleTime);
    const auto left = std::chrono::nanoseconds(deadline - Clock::now()).count();
    AwaitActivity(std::min(*unsettled, FileTimeNow() + left));
  }
}

// Another thread may drain what we wait for, so this looks at the count and not at the watcher.
void Journal::AwaitActivity(int64_t until) {
  for (const uint64_t seen = activity_; seen == activity_ && FileTimeNow() <= until;) {
    Heed();
    if (stopping_) Fail(Code::kInterrupted, "the vault is being closed");
    std::this_thread::sleep_for(milliseconds(1));
    const std::lock_guard lock(mutex_);
    Drain();
  }
}

Snapshot Journal::Refresh() { return Settle(Need::kNotes); }

Snapshot Journal::RefreshWithStore() { return Settle(Need::kStore); }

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
  // The queue lies beside the store, so make that first, or learn why there is none.
  if (std::error_code unknown; !std::filesystem::exists(home_.store, unknown)) RefreshWithStore();
  // Whoever has just had the turn must pass the one who waits, or a busy writer would keep it.
  const auto deadline = Clock::now() + timeout;
  const auto next_in_line = FileLock::Take(home_.queue_lock, timeout);
  const auto left = std::chrono::ceil<milliseconds>(deadline - Clock::now());
  auto turn = next_in_line ? FileLock::Take(root(), std::max(left, milliseconds(0))) : std::nullopt;
  if (!turn) {
    Fail(Code::kBusy,
         "database is locked: another writer has had {} for over {} ms; end its transaction, or "
         "raise PRAGMA busy_timeout",
         root(), timeout.count());
  }
  AwaitLastWriter(home_);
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
    real_->MarkBehind();
    throw;
  }
}

Recorded Journal::Finish(std::unique_ptr<PreparedCommit> commit) {
  PausePoint("prepared");
  const CallerScope uninterrupted(nullptr);
  const std::lock_guard lock(mutex_);
  std::optional<Recorded> recorded;
  real_->MarkBehind();
  real_->Locked([&] {
    recorded = real_->Finish(*commit);
    Publish();
  });
  return *std::move(recorded);
}

void Journal::Discard(std::unique_ptr<PreparedCommit> commit) {
  try {
    commit->Discard();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    real_->MarkBehind();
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
  lookout_ = std::make_unique<Lookout>(
      *watcher_, [this] { Glance(); }, [this] { Refresh(); });
}

void Journal::StopWatching() {
  stopping_ = true;
  lookout_ = nullptr;
}

void Journal::Glance() {
  std::unique_lock lock(mutex_);
  Drain();
  if (stand_in_) return;
  real_->MarkBehind();  // It may have been the staging of a writer that is about to die.
  if (listeners_.empty()) {
    lock.unlock();
    std::this_thread::sleep_for(milliseconds(2));  // Nobody is in a hurry, so let events gather.
    return;
  }
  real_->Locked([&] { real_->CatchUp(); });
  Publish();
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
