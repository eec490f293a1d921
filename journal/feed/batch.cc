#include "journal/feed/batch.h"

#include <fmt/format.h>
#include <sodium/crypto_auth_hmacsha256.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "journal/feed/carried_event.h"
#include "journal/feed/headers.h"
#include "journal/feed/reader.h"
#include "journal/feed/url.h"
#include "platform/parallel.h"

namespace datanotes {
namespace {

constexpr size_t kBatchEvents = 100;
constexpr int64_t kBatchLookAhead = 1000;
// A batch is closed once it is this long, since many servers refuse a body of over 1 MB.
constexpr size_t kBatchBytes = size_t{512} << 10;

// These functions have one implementation, so they need no sodium_init.
std::string SignatureOf(const std::string& body, const std::string& secret) {
  crypto_auth_hmacsha256_state state;
  std::array<unsigned char, crypto_auth_hmacsha256_BYTES> digest{};
  crypto_auth_hmacsha256_init(&state, reinterpret_cast<const unsigned char*>(secret.data()),
                              secret.size());
  crypto_auth_hmacsha256_update(&state, reinterpret_cast<const unsigned char*>(body.data()),
                                body.size());
  crypto_auth_hmacsha256_final(&state, digest.data());
  return fmt::format("sha256={:02x}", fmt::join(digest, ""));
}

Post SignedPost(const Webhook& webhook, std::string body, int64_t last) {
  const Url url = ParseUrl(webhook.url);
  Post post{.address = url.address,
            .direct = url.loopback,  // A proxy would reach its own machine.
            .headers = HeaderLines(webhook.headers),
            .body = std::move(body)};
  const auto authorizes = [](const std::string& line) {
    return Fold(line).starts_with("authorization:");
  };
  if (!url.credentials.empty() && std::ranges::none_of(post.headers, authorizes)) {
    post.headers.push_back("Authorization: Basic " + url.credentials);
  }
  post.headers.insert(post.headers.end(),
                      {"Content-Type: application/json",
                       "X-Datanotes-Signature: " + SignatureOf(post.body, webhook.secret),
                       fmt::format("X-Datanotes-Delivery: {}", last)});
  return post;
}

}  // namespace

Batch NextBatch(const Snapshot& snapshot, const Webhook& webhook, int64_t head) {
  FeedReader reader(snapshot, webhook.filters, webhook.as_of, webhook.cursor, head);
  std::vector<LoadedEvent> events;
  for (size_t bytes = 0;
       events.size() < kBatchEvents && bytes < kBatchBytes && reader.Next(kBatchLookAhead);) {
    bytes += events.emplace_back(reader.TakeEvent()).text_bytes();
  }
  if (events.empty()) return {.cursor = reader.position()};

  // Parsing their notes is most of the work.
  constexpr size_t kEventsPerTurn = 16;
  std::vector<std::string> texts(events.size());
  ParallelFor("sending events", events.size(), kEventsPerTurn,
              [&](size_t i) { texts[i] = Dump(RenderAnyEvent(events[i])); });
  size_t count = 0;
  for (size_t bytes = 0; count < texts.size() && bytes < kBatchBytes; ++count) {
    bytes += texts[count].size();
  }
  const int64_t last = events[count - 1].seq;
  std::string body = fmt::format(R"({{"webhook":"{}","events":[{}],"last":{}}})", webhook.id,
                                 fmt::join(std::span(texts).first(count), ","), last);
  return {.post = SignedPost(webhook, std::move(body), last),
          .cursor = count < events.size() ? last : reader.position()};
}

}  // namespace datanotes
