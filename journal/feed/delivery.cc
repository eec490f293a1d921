#include "journal/feed/delivery.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "base/wake_flag.h"
#include "journal/feed/courier.h"
#include "journal/store/webhooks.h"
#include "platform/env.h"
#include "platform/lock.h"

namespace datanotes {
namespace {

// How often we look for what rings no bell: another process's new webhook, the end of the process
// that delivers, and while closing, that process's progress.
constexpr std::chrono::milliseconds kLookForWebhooks(500);
constexpr std::chrono::milliseconds kLookForLock(100);
constexpr std::chrono::milliseconds kLookWhileClosing(2);

}  // namespace

// Wakes the worker, whether it sleeps or waits for the network.
class Delivery::Bell {
 public:
  void Ring() {
    rung_.Raise();
    const MutexLock lock(mutex_);
    if (waiting_in_ != nullptr) waiting_in_->Wake();
  }

  void Close() {
    closing_ = true;
    Ring();
  }

  bool closing() const { return closing_; }

  void Wait(std::chrono::milliseconds longest, HttpClient* http) {
    if (http == nullptr) return rung_.Wait(longest);
    MutexLock lock(mutex_);
    if (rung_.Lower()) return;
    waiting_in_ = http;
    lock.Unlock();
    http->Wait(longest);
    lock.Relock();
    waiting_in_ = nullptr;
    rung_.Lower();
  }

 private:
  WakeFlag rung_;
  Mutex mutex_;
  HttpClient* waiting_in_ GUARDED_BY(mutex_) = nullptr;
  std::atomic<bool> closing_ = false;
};

// The thread's work. It alone uses the network, so no other thread can meet a SIGPIPE.
class Delivery::Worker {
 public:
  Worker(std::shared_ptr<Engine> engine, std::shared_ptr<Bell> bell)
      : engine_(std::move(engine)), bell_(std::move(bell)) {}

  void Run() noexcept {
    while (!bell_->closing()) {
      try {
        const auto pause = Step(std::nullopt);
        bell_->Wait(pause, courier_ ? &courier_->http() : nullptr);
      } catch (const std::exception&) {
        // The store cannot be used, which statements report. The events stay in it.
        subscription_.reset();
        bell_->Wait(kLookForWebhooks, nullptr);
      }
    }
    try {
      Finish();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next process goes on.
    }
  }

 private:
  // One round, which sends nothing past `last`. Gives the longest pause before the next.
  std::chrono::milliseconds Step(std::optional<int64_t> last) {
    engine_->RequireStore();
    const Snapshot snapshot = engine_->Latest();
    Store& store = snapshot.store();
    if (courier_) courier_->Settle(store);
    webhooks_ = ReadWebhooks(store);
    if (webhooks_.empty()) courier_.reset();
    // Cursors that were read without the lock may have moved since.
    if (!webhooks_.empty() && !courier_ && TakeOver()) webhooks_ = ReadWebhooks(store);
    Listen();
    if (!courier_) return webhooks_.empty() ? kLookForWebhooks : kLookForLock;
    const int64_t head = last.value_or(snapshot.head().last_seq);
    return std::min(courier_->Dispatch(snapshot, webhooks_, head), kLookForWebhooks);
  }

  bool TakeOver() {
    auto lock = FileLock::Take(engine_->home().delivery_lock, std::chrono::milliseconds::zero());
    if (!lock) return false;
    courier_.emplace(std::move(*lock));
    return true;
  }

  // Hearing of each commit costs the writer a little, so we ask only if one could be sent at once.
  void Listen() {
    const auto healthy = [](const Webhook& webhook) { return webhook.failures == 0; };
    if (!courier_ || std::none_of(webhooks_.begin(), webhooks_.end(), healthy)) {
      subscription_.reset();
    } else if (!subscription_) {
      subscription_ = engine_->Subscribe([bell = bell_] { bell->Ring(); });
    }
  }

  void Finish() {
    const auto deadline = std::chrono::steady_clock::now() + kClosingPatience;
    const Snapshot snapshot = engine_->Latest();
    const int64_t last = snapshot.head().last_seq;
    const auto awaited = [&](const Webhook& webhook) {
      if (webhook.cursor >= last) return false;
      return courier_ ? courier_->IsWorthWaitingFor(webhook) : webhook.failures == 0;
    };
    while (std::chrono::steady_clock::now() < deadline) {
      const auto pause = Step(last);
      if (std::none_of(webhooks_.begin(), webhooks_.end(), awaited)) break;
      bell_->Wait(std::min(pause, kLookWhileClosing), courier_ ? &courier_->http() : nullptr);
    }
    if (courier_) courier_->Abandon(snapshot.store());
  }

  std::shared_ptr<Engine> engine_;
  std::shared_ptr<Bell> bell_;
  std::vector<Webhook> webhooks_;
  std::optional<Courier> courier_;  // While this process is the one that delivers.
  std::shared_ptr<void> subscription_;
};

Delivery::Delivery(std::shared_ptr<Engine> engine) : bell_(std::make_shared<Bell>()) {
  try {
    thread_ = env().StartThread(
        [engine = std::move(engine), bell = bell_] { Worker(engine, bell).Run(); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the next process delivers.
  }
}

Delivery::~Delivery() { Stop(); }

void Delivery::Wake() { bell_->Ring(); }

void Delivery::Stop() {
  std::call_once(stopped_, [this] {
    bell_->Close();
    if (thread_.joinable()) thread_.join();
  });
}

}  // namespace datanotes
