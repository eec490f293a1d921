#include "platform/parallel.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <vector>

#include "base/progress.h"

namespace datanotes {

std::thread StartThread(std::function<void()> body) {
  // A thread inherits the mask of its creator, so no signal reaches it even as it starts.
  sigset_t all;
  sigset_t original;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &original);
  const auto restore = [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> restorer(&original, restore);
  return std::thread(std::move(body));
}

void ParallelFor(std::string_view work, size_t count, size_t batch,
                 const std::function<void(size_t)>& body, Bound bound) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  const auto run = [&] {
    try {
      for (size_t start = 0; (start = next.fetch_add(batch)) < count;) {
        Report(work, start, count);
        for (size_t i = start; i < std::min(start + batch, count); ++i) body(i);
      }
    } catch (...) {
      next = count;
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  };

  constexpr size_t kMostThreads = 8;
  static const size_t cores = std::thread::hardware_concurrency();
  const size_t threads = std::min(
      {bound == Bound::kByDisk ? kMostThreads : cores, kMostThreads, (count + batch - 1) / batch});
  std::vector<std::thread> helpers;
  helpers.reserve(threads);
  try {
    while (helpers.size() + 1 < threads) helpers.push_back(StartThread(run));
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
  }
  run();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

void FreeLater(std::shared_ptr<void> garbage) {
  try {
    StartThread([garbage = std::move(garbage)] {
      // Freeing slows every other thread that allocates, and a short-lived process can skip it.
      std::this_thread::sleep_for(std::chrono::milliseconds(250));
    }).detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it has been freed here.
  }
}

SideTask::SideTask(bool worth_a_thread, std::function<void()> body) {
  const auto run = [this, body = std::move(body)] {
    try {
      body();
    } catch (...) {
      failure_ = std::current_exception();
    }
  };
  try {
    if (worth_a_thread) thread_ = StartThread(run);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): this thread will do.
  }
  if (!thread_.joinable()) run();
}

SideTask::~SideTask() {
  if (thread_.joinable()) thread_.join();
}

void SideTask::Finish() {
  if (thread_.joinable()) thread_.join();
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace datanotes
