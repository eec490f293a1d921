#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/json.h"
#include "journal/draft/edits.h"
#include "journal/operations/if_exists.h"
#include "journal/store/webhooks.h"

// Making, showing and deleting webhooks.
namespace datanotes {

// A webhook for the events after `since`, or else after the present head, that pass the filters in
// `options`. Its answer is the only place where the secret shows. One that replaces another of its
// URL and filters goes on where that was.
Operation CreateWebhook(Edits& edits, const std::string& url, const Json& options,
                        std::optional<int64_t> since, IfExists if_exists);

Operation DeleteWebhook(Edits& edits, const std::string& id, bool if_exists);

// All that may be shown of a webhook: not its secret, its URL's password or its headers' values.
Json DescribeWebhook(const Webhook& webhook);

}  // namespace datanotes
