#include "journal/feed/courier.h"

#include <algorithm>
#include <exception>

#include "journal/feed/batch.h"
#include "vault/note/dates.h"

namespace datanotes {
namespace {

constexpr std::chrono::milliseconds kFirstBackoff = std::chrono::seconds(1);
constexpr std::chrono::milliseconds kLongestBackoff = std::chrono::minutes(10);
// Closing gives a retry this long, or a vault that only one-shot commands open would never notice
// that its receiver is back.
constexpr std::chrono::milliseconds kRetryPatience(500);

std::chrono::milliseconds BackoffAfter(int64_t failures) {
  auto backoff = kFirstBackoff;
  for (int64_t i = 1; i < failures && backoff < kLongestBackoff; ++i) backoff *= 2;
  return std::min(backoff, kLongestBackoff);
}

std::chrono::milliseconds UntilRetry(const Webhook& webhook) {
  const std::chrono::milliseconds left(webhook.retry_at.value_or(0) - Now());
  const bool clock_went_back = left > BackoffAfter(webhook.failures);
  return clock_went_back || left.count() < 0 ? std::chrono::milliseconds::zero() : left;
}

}  // namespace

void Courier::Settle(Store& store) {
  for (HttpClient::Outcome& outcome : http_.Advance()) {
    Flight flight = std::move(flights_.extract(outcome.name).mapped());
    if (outcome.error.empty()) {
      flight.webhook.last_delivery = Now();
      Succeed(std::move(flight.webhook), flight.cursor);
    } else {
      Defer(std::move(flight.webhook), std::move(outcome.error));
    }
  }
  Save(store);
}

std::chrono::milliseconds Courier::Dispatch(const Snapshot& snapshot,
                                            const std::vector<Webhook>& webhooks, int64_t head) {
  ForgetDeleted(webhooks);
  auto soonest = kLongestBackoff;
  for (const Webhook& webhook : webhooks) {
    const bool newer_than_snapshot = webhook.as_of > snapshot.head().commit;
    if (newer_than_snapshot || webhook.cursor >= head || flights_.contains(webhook.id)) continue;
    const auto wait = UntilRetry(webhook);
    if (wait.count() == 0) Send(snapshot, webhook, head);
    soonest = std::min(soonest, wait);
  }
  Save(snapshot.store());
  return soonest;
}

void Courier::Send(const Snapshot& snapshot, const Webhook& webhook, int64_t head) {
  try {
    Batch batch = NextBatch(snapshot, webhook, head);
    if (!batch.post) return Succeed(webhook, batch.cursor);
    flights_[webhook.id] = {.webhook = webhook, .cursor = batch.cursor};
    http_.Start(webhook.id, std::move(*batch.post));
  } catch (const std::exception& error) {
    flights_.erase(webhook.id);
    Defer(webhook, error.what());
  }
}

void Courier::ForgetDeleted(const std::vector<Webhook>& webhooks) {
  std::erase_if(flights_, [&](const auto& flight) {
    if (std::ranges::count(webhooks, flight.first, &Webhook::id) != 0) return false;
    http_.Cancel(flight.first);
    return true;
  });
}

bool Courier::IsWorthWaitingFor(const Webhook& webhook) const {
  const auto flight = flights_.find(webhook.id);
  if (flight == flights_.end()) return webhook.failures == 0;
  return flight->second.age() < (webhook.failures == 0 ? kClosingPatience : kRetryPatience);
}

void Courier::Abandon(Store& store) {
  for (auto& [id, flight] : std::exchange(flights_, {})) {
    http_.Cancel(id);
    if (flight.age() >= kRetryPatience) {
      Defer(std::move(flight.webhook), "no answer before the vault was closed");
    }
  }
  Save(store);
}

void Courier::Succeed(Webhook webhook, int64_t cursor) {
  webhook.cursor = cursor;
  webhook.failures = 0;
  webhook.retry_at.reset();
  webhook.last_error.clear();
  unsaved_.push_back(std::move(webhook));
}

void Courier::Defer(Webhook webhook, std::string error) {
  webhook.retry_at = Now() + BackoffAfter(++webhook.failures).count();
  webhook.last_error = std::move(error);
  unsaved_.push_back(std::move(webhook));
}

void Courier::Save(Store& store) {
  for (; !unsaved_.empty(); unsaved_.pop_back()) SaveDelivery(store, unsaved_.back());
}

}  // namespace datanotes
