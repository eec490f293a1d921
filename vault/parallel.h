#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <thread>

namespace datanotes {

// Starts a thread that takes no signals, since those are the host's.
std::thread StartThread(std::function<void()> body);

// Calls `body(i)` for each i below `count`, on every core once there is more than one batch of
// `batch` calls. Reports progress as `work`. Stops early and rethrows if a call throws.
void ParallelFor(std::string_view work, size_t count, size_t batch,
                 const std::function<void(size_t)>& body);

}  // namespace datanotes
