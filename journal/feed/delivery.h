#pragma once

#include <memory>
#include <mutex>

#include "journal/engine/engine.h"
#include "platform/env.h"

namespace datanotes {

// Delivers a vault's webhooks in the background for as long as it lives. A process has at most one
// for each vault, which its writable connections share. Making one is cheap and never throws: with
// no webhook it does not open the network, and with no usable store it does nothing. Thread-safe.
class Delivery {
 public:
  explicit Delivery(std::shared_ptr<Engine> engine);
  // Stops.
  ~Delivery();
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;

  // Call it after a commit that changed the webhooks. Other processes notice within a second.
  void Wake();

  // Waits up to 2 s for healthy receivers to get what is committed, then ends the thread for good.
  void Stop();

 private:
  class Bell;
  class Worker;

  std::shared_ptr<Bell> bell_;
  Thread thread_;
  std::once_flag stopped_;
};

}  // namespace datanotes
