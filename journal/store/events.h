#pragma once

#include <cstdint>
#include <vector>

#include "journal/store/records.h"
#include "journal/store/store.h"

// The feed's events. They are numbered without holes, and expire oldest first.
namespace datanotes {

// Up to `limit` events with `after` < seq <= `until`, oldest first.
std::vector<Event> ReadEvents(Store& store, int64_t after, int64_t until, int64_t limit);

// The seq of the last event that has expired; 0 if none has.
int64_t LastExpiredSeq(Store& store);

}  // namespace datanotes
