#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "journal/feed/http.h"
#include "journal/snapshot/snapshot.h"
#include "journal/store/webhooks.h"
#include "platform/lock.h"

namespace datanotes {

// Moves each webhook along the feed with one batch under way at a time, so in order, and moves its
// cursor only after a 2xx, so at least once. The lock makes it the only one for its store.
class Courier {
 public:
  explicit Courier(FileLock lock) : lock_(std::move(lock)) {}

  HttpClient& http() { return http_; }

  // Takes in the answers that have come, and stores what they mean.
  void Settle(Store& store);
  // Sends a batch of the events up to `head` for each webhook that is ready for one. Gives how soon
  // there will be more to do, events and answers aside.
  std::chrono::milliseconds Dispatch(const Snapshot& snapshot, const std::vector<Webhook>& webhooks,
                                     int64_t head);

  // Whether closing should wait for this webhook, which has events to get.
  bool IsWorthWaitingFor(const Webhook& webhook) const;
  // Ends the batches under way. A receiver that has had time to answer counts as failing, so that
  // it keeps no later process waiting.
  void Abandon(Store& store);

 private:
  struct Flight {
    Webhook webhook;
    int64_t cursor = 0;  // After a 2xx.
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

    auto age() const { return std::chrono::steady_clock::now() - start; }
  };

  void Send(const Snapshot& snapshot, const Webhook& webhook, int64_t head);
  void ForgetDeleted(const std::vector<Webhook>& webhooks);
  void Succeed(Webhook webhook, int64_t cursor);
  void Defer(Webhook webhook, std::string error);
  void Save(Store& store);

  FileLock lock_;
  HttpClient http_;
  std::map<std::string, Flight> flights_;
  // Nothing is sent while the store has not taken these, or a full disk would repeat a batch.
  std::vector<Webhook> unsaved_;
};

// How long closing waits for a healthy receiver.
inline constexpr std::chrono::milliseconds kClosingPatience(2000);

}  // namespace datanotes
