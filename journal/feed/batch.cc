#include "journal/feed/batch.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <array>
#include <string>
#include <utility>

#include "base/error.h"
#include "journal/feed/headers.h"
#include "journal/feed/reader.h"

namespace datanotes {
namespace {

constexpr int kBatchEvents = 100;
constexpr int64_t kBatchLookAhead = 1000;
// A batch is closed once it is this long, since many servers refuse a body of over 1 MB.
constexpr size_t kBatchBytes = size_t{512} << 10;

// A host that exits without closing is still delivered for, by an exit handler. OpenSSL's own would
// run before that one if we were the first to use the library, so we ask for none as we are loaded.
[[maybe_unused]] const int kOpenSslOutlivesExit =
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

std::string SignatureOf(const std::string& body, const std::string& secret) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
           reinterpret_cast<const unsigned char*>(body.data()), body.size(), digest.data(),
           nullptr) == nullptr) {
    Fail(Code::kIo, "OpenSSL cannot compute HMAC-SHA256; check its configuration");
  }
  return fmt::format("sha256={:02x}", fmt::join(digest, ""));
}

}  // namespace

Batch NextBatch(const Snapshot& snapshot, const Webhook& webhook, int64_t head) {
  FeedReader reader(snapshot, webhook.filters, webhook.as_of, webhook.cursor, head);
  std::string events;
  int64_t last = 0;
  for (int count = 0; count < kBatchEvents && events.size() < kBatchBytes; ++count) {
    if (!reader.Next(kBatchLookAhead)) break;
    if (count > 0) events += ',';
    events += Dump(reader.event());
    last = reader.position();
  }
  if (events.empty()) return {.cursor = reader.position()};

  Post post{.url = ParseUrl(webhook.url),
            .headers = HeaderLines(webhook.headers),
            .body = fmt::format(R"({{"webhook":"{}","events":[{}],"last":{}}})", webhook.id, events,
                                last)};
  post.headers.insert(post.headers.end(),
                      {"Content-Type: application/json",
                       "X-Datanotes-Signature: " + SignatureOf(post.body, webhook.secret),
                       fmt::format("X-Datanotes-Delivery: {}", last)});
  return {.post = std::move(post), .cursor = reader.position()};
}

}  // namespace datanotes
