#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "base/json.h"
#include "journal/engine/engine.h"
#include "journal/feed/reader.h"

// Waits that an interrupt ends.
namespace datanotes {

using WaitSpan = std::chrono::duration<double>;  // May be infinite.

// A reader that stands on the first event after `since` that passes the filters in `options`, as
// soon as any process has committed one. Nullopt if none comes within `patience`.
std::optional<FeedReader> AwaitEvent(Engine& engine, int64_t since, const Json& options,
                                     WaitSpan patience);

// Lets the background threads record and deliver for `span`.
void StayOpen(WaitSpan span);

}  // namespace datanotes
