#pragma once

#include <functional>
#include <optional>
#include <string>

#include "journal/store/store.h"

// The one commit that is past its commit point and not yet in the log. The plan is opaque here.
namespace datanotes {

// Runs `write`, which stores the commit's texts and gives its plan, and keeps both durably.
// There must be no prepared commit yet.
void SavePrepared(Store& store, const std::function<std::string()>& write);

bool HasPrepared(Store& store);
std::optional<std::string> ReadPrepared(Store& store);

// The commit is in the log. Call it in the Store::Write that appends it.
void FinishPrepared(Store& store);

// The commit will not happen: durably forgets it and its texts.
void DiscardPrepared(Store& store);

}  // namespace datanotes
