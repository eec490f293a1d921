#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "journal/store/records.h"
#include "journal/store/store.h"

namespace datanotes {

struct Webhook {
  std::string id;
  std::string url;  // May hold a password.
  std::string secret;
  Json headers = Json::object();  // As secret as the password.
  Json filters = Json::object();
  CommitId as_of = 0;  // The filters name tables and columns as they were called after this commit.
  Instant created_at = 0;

  // How its delivery stands.
  int64_t cursor = 0;  // The last event that is delivered or passed over.
  int64_t failures = 0;
  std::optional<Instant> retry_at;
  std::optional<Instant> last_delivery;
  std::string last_error;
};

// The changes that a commit can ask for. A change is JSON because it travels in the prepared
// commit.
Json WebhookCreation(const Webhook& webhook);
Json WebhookDeletion(const std::string& id);

// Call it inside Store::Write, after the commit is appended.
void ApplyWebhookChange(Store& store, const Json& change);

// Likewise, for one as it stands.
void AddWebhook(Store& store, Webhook webhook);

// Oldest first, as they will be after the `pending` changes.
std::vector<Webhook> ReadWebhooks(Store& store, std::span<const Json> pending = {});

// Keeps how its delivery stands, unless it has been deleted. A power cut may lose that, and so
// repeat a delivery.
void SaveDelivery(Store& store, const Webhook& webhook);

}  // namespace datanotes
