#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "base/progress.h"

// Mutexes whose use clang checks, under -Wthread-safety.
#ifdef __clang__
#define THREAD_SAFETY(attribute) __attribute__((attribute))
#else
#define THREAD_SAFETY(attribute)
#endif
// On a field, and on a function whose caller must hold the mutex.
#define GUARDED_BY(mutex) THREAD_SAFETY(guarded_by(mutex))
#define REQUIRES(mutex) THREAD_SAFETY(requires_capability(mutex))

namespace datanotes {

template <typename Plain>
class THREAD_SAFETY(capability("mutex")) Checked : public Plain {};
using Mutex = Checked<std::mutex>;

// Locks a timed mutex, whose holder may be at long work, heeding interrupts.
template <typename Plain>
std::unique_lock<Plain> AwaitMutex(Checked<Plain>& mutex) {
  constexpr std::chrono::milliseconds kBetweenLooks(10);
  std::unique_lock<Plain> lock(mutex, std::try_to_lock);
  // By the system's clock, since ThreadSanitizer does not know the call that takes a steady one.
  while (!lock && !lock.try_lock_until(std::chrono::system_clock::now() + kBetweenLooks)) {
    CheckInterrupt();
  }
  return lock;
}

enum Interruptibly { kInterruptibly };

// Holds a mutex until its scope ends.
template <typename Plain>
class THREAD_SAFETY(scoped_lockable) MutexLock {
 public:
  explicit MutexLock(Checked<Plain>& mutex) THREAD_SAFETY(acquire_capability(mutex))
      : lock_(mutex) {}
  MutexLock(Checked<Plain>& mutex, Interruptibly /*manner*/)
      THREAD_SAFETY(acquire_capability(mutex))
      : lock_(AwaitMutex(mutex)) {}
  ~MutexLock() THREAD_SAFETY(release_capability()) {}  // NOLINT(modernize-use-equals-default)

  void Unlock() THREAD_SAFETY(release_capability()) { lock_.unlock(); }
  void Relock() THREAD_SAFETY(acquire_capability()) { lock_.lock(); }
  // These let go of the mutex while they wait. `done` REQUIRES it.
  void Wait(std::condition_variable& changed, const auto& done) { changed.wait(lock_, done); }
  bool WaitFor(std::condition_variable& changed, auto longest, const auto& done) {
    return changed.wait_for(lock_, longest, done);
  }

 private:
  std::unique_lock<Plain> lock_;
};

}  // namespace datanotes
