#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>

#include "base/progress.h"
#include "platform/env.h"

namespace datanotes {

// Calls `attempt`, at least once, until it succeeds. False if `timeout` passed first. Heeds
// interrupts.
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

}  // namespace datanotes
