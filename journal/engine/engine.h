#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/mutex.h"
#include "journal/commit/prepared_commit.h"
#include "journal/engine/listeners.h"
#include "journal/engine/watch_thread.h"
#include "journal/home/home.h"
#include "journal/items/item_cache.h"
#include "journal/snapshot/snapshot.h"
#include "journal/store/store_lock.h"
#include "platform/files.h"
#include "platform/lock.h"
#include "platform/watcher.h"

namespace datanotes {

class Tracker;
struct Outcome;

// One vault and its store, kept in step. A process has one for each vault, which its connections
// share. Thread-safe, and every wait heeds interrupts. In a forked child it may only be asked for
// its root.
class Engine {
 public:
  // `root` is a canonical path. Reads no note yet.
  explicit Engine(std::string root);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Records hand edits in the background from here on.
  void StartWatching();
  // Ends that for good.
  void StopWatching();

  // The state that holds every save which finished before the call. Records the hand edits that it
  // finds, and finishes an interrupted commit. It does not wait for a commit that is being
  // installed, but gives the state before that; hand edits are then in the state and not yet in its
  // log.
  Snapshot Refresh();
  // The same, on the real store or not at all, with nothing that is not in the log, and with every
  // commit that left the notes alone.
  Snapshot RefreshWithStore();
  // If the metastore has vanished, records that as the end of its tables.
  void ForgetTables();
  // The newest state that this process has seen, without looking at the disk.
  Snapshot Latest();

  // Calls `listener`, on any thread, within a few milliseconds of each commit by any process, until
  // the returned token dies. It must be quick, and may not call this object.
  [[nodiscard]] std::shared_ptr<void> Subscribe(std::function<void()> listener);

  // Waits for the writer's turn, in line with the writers of every process.
  FileLock TakeTurn(std::chrono::milliseconds timeout);
  // These three are for whoever has the turn. If Finish or Discard fails, the next Refresh
  // recovers.
  std::unique_ptr<PreparedCommit> Prepare(const Snapshot& start, Changeset changeset);
  Recorded Finish(std::unique_ptr<PreparedCommit> commit);
  void Discard(std::unique_ptr<PreparedCommit> commit);

  // Runs `work` on a fresh state, with no commit under way or starting in any process.
  void Exclusively(std::chrono::milliseconds timeout,
                   const std::function<void(const StoreLock&, const Snapshot&)>& work);

  // Throws, saying why, unless the real store is in use. History, writes and the feed need it.
  void RequireStore() const;
  bool has_store() const;

  // Where the vault is at present. Throws if it has been deleted.
  std::string root() const { return files_->Root(); }
  // Empty paths if there is none.
  const Home& home() const;
  Files& files() const { return *files_; }
  ItemCache& items() { return items_; }

 private:
  enum class Need : bool { kNotes, kStore };

  enum class IfLocked : bool { kWait, kPreview };

  Snapshot Settle(Need need, IfLocked if_locked);
  // `held` is the store's lock, if the caller has waited for it.
  Outcome Capture(Need need, IfLocked if_locked, bool patient, std::optional<StoreLock> held)
      REQUIRES(mutex_);
  StoreLock AwaitStoreLock() const;
  void AwaitActivity(int64_t until);
  Activity Drain() REQUIRES(mutex_);
  void FollowRoot() REQUIRES(mutex_);
  void OpenStore() REQUIRES(mutex_);
  // Call it while handling the store's failure.
  void LoseStore(std::chrono::steady_clock::time_point retry_at) REQUIRES(mutex_);
  Tracker& tracker() REQUIRES(mutex_) { return stand_in_ ? *stand_in_ : *real_; }
  // For whoever has the turn. By then `real_` is set, and it is never replaced.
  Tracker& real_for_marks() THREAD_SAFETY(no_thread_safety_analysis) { return *real_; }
  void Publish() REQUIRES(mutex_);
  void TakeActivity();

  const std::unique_ptr<Files> files_;
  const std::unique_ptr<Watcher> watcher_;
  Home home_;  // Never changed once `has_home_` is set.
  std::atomic<bool> has_home_ = false;

  // Over the trackers. Whoever holds it may try the store's lock, but not wait for it.
  Checked<std::timed_mutex> mutex_;
  std::string last_root_ GUARDED_BY(mutex_);
  std::unique_ptr<Tracker> real_ GUARDED_BY(mutex_);
  std::unique_ptr<Tracker> stand_in_ GUARDED_BY(mutex_);  // While the real store cannot be used.
  std::chrono::steady_clock::time_point retry_store_at_ GUARDED_BY(mutex_);
  std::atomic<uint64_t> activity_ = 0;  // Counts the drains that found something.

  mutable Mutex published_mutex_;
  std::optional<Snapshot> published_ GUARDED_BY(published_mutex_);
  std::exception_ptr store_failure_ GUARDED_BY(published_mutex_);

  ItemCache items_;
  Listeners listeners_;
  std::unique_ptr<WatchThread> watch_thread_;
};

}  // namespace datanotes
