#include "platform/sweeping_watcher.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>

#include "base/mutex.h"
#include "base/wake_flag.h"
#include "platform/env.h"
#include "platform/fork.h"
#include "platform/parallel.h"

namespace datanotes {
namespace {

class SweepingWatcher final : public Watcher {
 public:
  ~SweepingWatcher() override {
    // It would wait for a thread that the child does not have.
    if (process_.inherited()) std::ignore = woken_.release();
  }

  // A sweep lasts from here to the next Drain.
  void Watch(const OpenedFolder& folder) override {
    if (!folder.path().empty()) return;
    const MutexLock lock(mutex_);
    sweep_began_ = Clock::now();
  }

  void Follow(std::string_view /*folder*/, std::string_view /*name*/, const Stamp& /*stamp*/,
              bool /*linked*/) override {}
  void WatchAlarm(const std::string& /*path*/) override {}

  Activity Drain() override {
    const MutexLock lock(mutex_);
    if (const auto began = std::exchange(sweep_began_, std::nullopt)) {
      spans_[sweeps_++ % spans_.size()] = Clock::now() - *began;
    }
    return {.everything = true};
  }

  bool Wait(std::chrono::milliseconds timeout) override {
    woken_->Wait(timeout);
    return false;
  }

  void Wake() override { woken_->Raise(); }

  // Sweeps get under a hundredth of a core. A vault so large that edits would then wait for over
  // four seconds gets up to a twentieth.
  std::chrono::milliseconds Pause() override {
    using std::chrono::milliseconds;
    constexpr milliseconds kShortest(250);
    constexpr milliseconds kLongEnough(4000);
    constexpr int kUsualRest = 200;
    constexpr int kLeastRest = 20;
    if (held_) return std::chrono::hours(1);
    const MutexLock lock(mutex_);
    // The quickest, since others may have had notes to read, or had to wait for a core.
    const auto cost = std::ranges::min(spans_) * static_cast<int>(UsableCores());
    const auto rest = [&](int factor) { return std::chrono::ceil<milliseconds>(cost * factor); };
    return std::max(std::clamp(rest(kUsualRest), kShortest, kLongEnough), rest(kLeastRest));
  }

  bool hears() const override { return false; }

 private:
  using Clock = std::chrono::steady_clock;

  // Tests set this, so that no sweep falls between two edits that they mean as one.
  const bool held_ = !env().Variable("DATANOTES_TEST_HOLD_SWEEPS").empty();
  const ProcessMark process_;
  std::unique_ptr<WakeFlag> woken_ = std::make_unique<WakeFlag>();
  Mutex mutex_;
  std::optional<Clock::time_point> sweep_began_ GUARDED_BY(mutex_);
  std::array<Clock::duration, 4> spans_ GUARDED_BY(mutex_){};  // Of the latest sweeps.
  size_t sweeps_ GUARDED_BY(mutex_) = 0;
};

}  // namespace

std::unique_ptr<Watcher> NewSweepingWatcher() { return std::make_unique<SweepingWatcher>(); }

}  // namespace datanotes
