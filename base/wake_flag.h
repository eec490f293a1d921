#pragma once

#include <chrono>
#include <condition_variable>
#include <utility>

#include "base/mutex.h"

namespace datanotes {

// Lets one thread sleep until another has news for it. News that comes first is not lost.
// Thread-safe.
class WakeFlag {
 public:
  void Raise() {
    const MutexLock lock(mutex_);
    raised_ = true;
    sleeper_.notify_one();
  }

  // Returns once it is raised, or after `longest`, and lowers it.
  void Wait(std::chrono::milliseconds longest) {
    MutexLock lock(mutex_);
    lock.WaitFor(sleeper_, longest, [this]() REQUIRES(mutex_) { return raised_; });
    raised_ = false;
  }

  // Whether it was raised.
  bool Lower() {
    const MutexLock lock(mutex_);
    return std::exchange(raised_, false);
  }

 private:
  Mutex mutex_;
  std::condition_variable sleeper_;
  bool raised_ GUARDED_BY(mutex_) = false;
};

}  // namespace datanotes
