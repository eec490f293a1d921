#include "base/progress.h"

#include <chrono>
#include <utility>

#include "base/error.h"

namespace datanotes {
namespace {

using Steady = std::chrono::steady_clock;

thread_local Caller* current_caller = nullptr;
thread_local size_t times_asked = 0;
thread_local Steady::time_point last_checked;
thread_local Steady::time_point last_reported;

// Whether `period` has passed since `last`, which then restarts.
bool Elapsed(Steady::time_point& last, Steady::duration period) {
  const auto now = Steady::now();
  if (now - last < period) return false;
  last = now;
  return true;
}

}  // namespace

thread_local std::chrono::milliseconds check_period{5};

CallerScope::CallerScope(Caller* caller) : outer_(std::exchange(current_caller, caller)) {
  if (outer_ == nullptr) times_asked = 0;
}

CallerScope::~CallerScope() { current_caller = outer_; }

void CheckInterrupt() {
  if (current_caller == nullptr || !Elapsed(last_checked, check_period)) return;
  if (current_caller->Interrupted()) Fail(Code::kInterrupted, "interrupted");
  ++times_asked;
}

size_t TimesAsked() { return times_asked; }

void Report(std::string_view work, size_t done, size_t total) {
  constexpr size_t kWorthReporting = 1000;
  CheckInterrupt();
  if (current_caller == nullptr || total < kWorthReporting) return;
  if (Elapsed(last_reported, std::chrono::seconds(1))) {
    current_caller->Log(fmt::format("datanotes: {}, {} of {}", work, done, total));
  }
}

}  // namespace datanotes
