#include "journal/engine/lookout.h"

#include <chrono>
#include <exception>
#include <utility>

#include "platform/parallel.h"

namespace datanotes {

Lookout::Lookout(Watcher& watcher, std::function<void()> glance, std::function<void()> record)
    : watcher_(watcher),
      glance_(std::move(glance)),
      record_(std::move(record)),
      thread_(StartThread([this] { Run(); })) {}

Lookout::~Lookout() {
  stopping_ = true;
  watcher_.Wake();
  thread_.join();
}

void Lookout::Run() {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kQuiet{50};
  constexpr std::chrono::milliseconds kLongestBurst{400};
  constexpr std::chrono::milliseconds kIdle{1000};
  const CallerScope scope(this);
  bool failing = false;  // Then only new activity is a reason to try again.
  while (!stopping_) {
    bool active = watcher_.Wait(kIdle);
    try {
      for (const auto end = Clock::now() + kLongestBurst; active && Clock::now() < end;) {
        failing = false;
        glance_();
        active = !stopping_ && watcher_.Wait(kQuiet);
      }
      if (!stopping_ && !failing) record_();
    } catch (const std::exception&) {
      failing = true;
    }
  }
}

}  // namespace datanotes
