#pragma once

#include <string>

#include "base/json.h"
#include "journal/feed/event.h"

// An event that has outlived its history has no states to be read from. It is kept as it was shown.
namespace datanotes {

// What Event::carried is to hold for `event`, whose history ends with the catalog `last`.
std::string CarryEvent(const LoadedEvent& event, const Catalog& last);

// Gives a carried event what a filter needs to test it: its actor, and its row under the names
// after its commit.
void LoadCarried(LoadedEvent& event, bool with_body);

// As RenderEvent, for one that may be carried.
Json RenderAnyEvent(const LoadedEvent& event);

}  // namespace datanotes
