#include "journal/feed/wait.h"

#include <algorithm>
#include <condition_variable>
#include <memory>
#include <string>
#include <utility>

#include "base/mutex.h"
#include "base/progress.h"
#include "journal/sqlite/connection.h"
#include "journal/store/log.h"

namespace datanotes {
namespace {

// Runs out after a span, and can be rung before that.
class Alarm {
 public:
  explicit Alarm(WaitSpan span) : span_(span) {}

  void Ring() {
    const MutexLock lock(mutex_);
    rung_ = true;
    bell_.notify_one();
  }

  // Whether it was rung before it ran out. Where nobody `can_ring`, each look counts as a ring.
  bool Wait(bool can_ring = true) {
    // An interrupt rings nothing, so we have to look for it.
    constexpr WaitSpan kBetweenLooks = std::chrono::milliseconds(25);
    while (Left() > WaitSpan::zero()) {
      CheckInterrupt();
      MutexLock lock(mutex_);
      const auto take = [this]() REQUIRES(mutex_) { return std::exchange(rung_, false); };
      if (lock.WaitFor(bell_, std::min(Left(), kBetweenLooks), take) || !can_ring) return true;
    }
    return false;
  }

 private:
  WaitSpan Left() const { return span_ - (std::chrono::steady_clock::now() - start_); }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  WaitSpan span_;
  Mutex mutex_;
  std::condition_variable bell_;
  bool rung_ GUARDED_BY(mutex_) = false;
};

}  // namespace

std::optional<FeedReader> AwaitEvent(Engine& engine, int64_t since, const Json& options,
                                     WaitSpan patience) {
  const auto alarm = std::make_shared<Alarm>(patience);
  const auto subscription = engine.Subscribe([alarm] { alarm->Ring(); });
  const bool can_ring = SqliteAllowsThreads();
  std::string history;
  CommitId as_of = 0;
  for (bool last_look = false;; last_look = !alarm->Wait(can_ring)) {
    const Snapshot now = engine.RefreshWithStore();
    if (std::string id = HistoryId(now.store()); id != history) {
      history = std::move(id);
      as_of = now.head().commit;
    }
    FeedReader reader(now, options, as_of, since, now.head().last_seq);
    if (reader.Next()) return reader;
    if (last_look) return std::nullopt;
    since = reader.position();
  }
}

void StayOpen(WaitSpan span) { Alarm(span).Wait(); }

}  // namespace datanotes
