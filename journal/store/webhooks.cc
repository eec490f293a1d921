#include "journal/store/webhooks.h"

#include <chrono>
#include <utility>

#include "journal/store/log.h"
#include "journal/store/statement.h"

namespace datanotes {
namespace {

// The `filters` column holds this key beside the user's.
constexpr const char* kAsOfKey = "as_of";

Webhook WebhookOfCreation(const Json& change) {
  return {.id = change.at("create"),
          .url = change.at("url"),
          .secret = change.at("secret"),
          .headers = change.value("headers", Json::object()),
          .filters = change.at("filters"),
          .as_of = change.at(kAsOfKey),
          .created_at = change.at("created_at"),
          .cursor = change.at("cursor")};
}

Webhook WebhookOfRow(const Statement& row) {
  Webhook webhook{.id = row.Text(0),
                  .url = row.Text(1),
                  .secret = row.Text(2),
                  .headers = ParseJson(row.Text(10), "a webhook's headers"),
                  .filters = ParseJson(row.Text(3), "a webhook's filters"),
                  .created_at = row.Integer(4),
                  .cursor = row.Integer(5),
                  .failures = row.Integer(6),
                  .retry_at = row.OptionalInteger(7),
                  .last_delivery = row.OptionalInteger(8),
                  .last_error = row.Text(9)};
  webhook.as_of = webhook.filters.at(kAsOfKey);
  webhook.filters.erase(kAsOfKey);
  return webhook;
}

}  // namespace

Json WebhookCreation(const Webhook& webhook) {
  return {{"create", webhook.id},     {"url", webhook.url},
          {"secret", webhook.secret}, {"filters", webhook.filters},
          {kAsOfKey, webhook.as_of},  {"created_at", webhook.created_at},
          {"cursor", webhook.cursor}, {"headers", webhook.headers}};
}

Json WebhookDeletion(const std::string& id) { return {{"delete", id}}; }

void ApplyWebhookChange(Store& store, const Json& change) {
  if (change.contains("delete")) {
    Execute(store, "DELETE FROM webhooks WHERE id = ?", change["delete"].get<std::string>());
    return;
  }
  Webhook webhook = WebhookOfCreation(change);
  webhook.as_of = ReadHead(store).commit;  // Its own commit may have renamed things.
  AddWebhook(store, std::move(webhook));
}

void AddWebhook(Store& store, Webhook webhook) {
  webhook.filters[kAsOfKey] = webhook.as_of;
  Execute(store, "INSERT INTO webhooks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", webhook.id,
          webhook.url, webhook.secret, Dump(webhook.filters), webhook.created_at, webhook.cursor,
          webhook.failures, webhook.retry_at, webhook.last_delivery, OrNull(webhook.last_error),
          Dump(webhook.headers));
}

std::vector<Webhook> ReadWebhooks(Store& store, std::span<const Json> pending) {
  auto webhooks = QueryAll(
      store, WebhookOfRow,
      "SELECT id, url, secret, filters, created_at, last_seq, failures, "
      "retry_at, last_delivery, last_error, coalesce(headers, '{}') FROM webhooks ORDER BY rowid");
  for (const Json& change : pending) {
    if (change.contains("delete")) {
      std::erase_if(webhooks,
                    [&](const Webhook& webhook) { return change["delete"] == webhook.id; });
    } else {
      webhooks.push_back(WebhookOfCreation(change));
    }
  }
  return webhooks;
}

void SaveDelivery(Store& store, const Webhook& webhook) {
  // Closing waits for this, and a delivery that is not saved is only made again.
  constexpr std::chrono::seconds kSavingPatience{1};
  const auto save = [&] {
    Execute(store,
            "UPDATE webhooks SET last_seq = ?, failures = ?, retry_at = ?, last_delivery = ?, "
            "last_error = ? WHERE id = ?",
            webhook.cursor, webhook.failures, webhook.retry_at, webhook.last_delivery,
            OrNull(webhook.last_error), webhook.id);
  };
  store.Write(Store::Sync::kLater, save, kSavingPatience);
}

}  // namespace datanotes
