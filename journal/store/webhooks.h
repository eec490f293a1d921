#pragma once

#include "journal/store/store.h"
#include "vault/json.h"

namespace datanotes {

// Creates or deletes a webhook, as a commit asks. A change is JSON because it travels in the
// prepared commit. Call it inside Store::Write, after the commit is appended.
void ApplyWebhookChange(Store& store, const Json& change);

}  // namespace datanotes
