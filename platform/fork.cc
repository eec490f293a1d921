#include "platform/fork.h"

#include <atomic>
#include <chrono>

#include "platform/env.h"

namespace datanotes {
namespace {

// No shared_mutex, whose readers could keep a fork waiting for ever.
std::atomic<int> forks_waiting = 0;
std::atomic<int> threads_against_fork = 0;
thread_local int no_fork_depth = 0;

std::atomic<int> forks_above = 0;  // How many lie between this process and the one that loaded us.

void AwaitZero(const std::atomic<int>& count) {
  while (count != 0) env().Sleep(std::chrono::microseconds(100));
}

void BeforeFork() {
  ++forks_waiting;
  AwaitZero(threads_against_fork);
}

void AfterForkInChild() {
  ++forks_above;
  threads_against_fork = 0;  // Another thread may have been about to step back.
  forks_waiting = 0;
}

// Registered as the library loads. A fork prepares in the reverse order, so this comes after the
// mutexes under which a NoFork is made.
[[maybe_unused]] const bool kForkHandlers = [] {
  env().OnFork(
      BeforeFork, [] { --forks_waiting; }, AfterForkInChild);
  return true;
}();

}  // namespace

NoFork::NoFork() {
  if (no_fork_depth++ > 0) return;
  for (++threads_against_fork; forks_waiting != 0; ++threads_against_fork) {
    --threads_against_fork;
    AwaitZero(forks_waiting);
  }
}

NoFork::~NoFork() {
  if (--no_fork_depth == 0) --threads_against_fork;
}

ProcessMark::ProcessMark() : forks_(forks_above) {}

bool ProcessMark::inherited() const { return forks_ != forks_above; }

}  // namespace datanotes
