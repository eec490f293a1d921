#include "platform/linux/fork.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <unordered_set>

namespace datanotes {
namespace {

// No shared_mutex, whose readers could keep a fork waiting for ever.
std::atomic<int> forks_waiting = 0;
std::atomic<int> threads_against_fork = 0;
thread_local int no_fork_depth = 0;

std::atomic<int> forks_above = 0;  // How many lie between this process and the one that loaded us.

// Changed only under NoFork, so that a child finds it whole.
struct UnsharedDescriptors {
  std::mutex mutex;
  std::unordered_set<Descriptor*> open;
};
// Never destroyed, since threads may hold locks while the process exits.
UnsharedDescriptors* const kUnshared = new UnsharedDescriptors;

void AwaitZero(const std::atomic<int>& count) {
  while (count != 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void BeforeFork() {
  ++forks_waiting;
  AwaitZero(threads_against_fork);
}

void AfterForkInChild() {
  for (Descriptor* file : kUnshared->open) *file = Descriptor(-1);
  kUnshared->open.clear();  // Some lay on the stacks of threads that are gone.
  ++forks_above;
  threads_against_fork = 0;  // Another thread may have been about to step back.
  forks_waiting = 0;
}

// Registered as the library loads. A fork prepares in the reverse order, so this comes after the
// mutexes under which a NoFork is made.
[[maybe_unused]] const int kForkHandlers = pthread_atfork(
    BeforeFork, [] { --forks_waiting; }, AfterForkInChild);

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

UnsharedDescriptor::UnsharedDescriptor(const std::string& path, int flags) {
  const NoFork no_fork;
  file_ =
      Descriptor(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, S_IRUSR | S_IWUSR));
  if (!file_) FailOnFile("lock", path, file_.error());
  const std::lock_guard lock(kUnshared->mutex);
  kUnshared->open.insert(&file_);
}

UnsharedDescriptor::~UnsharedDescriptor() {
  const NoFork no_fork;
  file_ = Descriptor(-1);
  const std::lock_guard lock(kUnshared->mutex);
  kUnshared->open.erase(&file_);
}

}  // namespace datanotes
