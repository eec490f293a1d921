#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <mutex>

#include "base/progress.h"
#include "platform/env.h"

// Waits that an interrupt ends.
namespace datanotes {

// Calls `attempt`, at least once, until it succeeds. False if `timeout` passed first.
template <std::predicate Attempt>
bool Await(std::chrono::milliseconds timeout, const Attempt& attempt) {
  constexpr std::chrono::microseconds kFirstPause(25);
  constexpr std::chrono::microseconds kLongestPause(1000);
  if (attempt()) return true;
  const auto start = std::chrono::steady_clock::now();
  for (auto pause = kFirstPause;; pause = std::min(pause * 2, kLongestPause)) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (std::chrono::floor<std::chrono::milliseconds>(waited) >= timeout) return false;
    CheckInterrupt();
    env().Sleep(pause);
    if (attempt()) return true;
  }
}

// Locks a timed mutex, whose holder may be at long work.
template <typename Mutex>
std::unique_lock<Mutex> AwaitMutex(Mutex& mutex) {
  constexpr std::chrono::milliseconds kBetweenLooks(10);
  std::unique_lock lock(mutex, std::try_to_lock);
  // By the system's clock, since ThreadSanitizer does not know the call that takes a steady one.
  while (!lock && !lock.try_lock_until(std::chrono::system_clock::now() + kBetweenLooks))
    CheckInterrupt();
  return lock;
}

}  // namespace datanotes
