#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "vault/files/watcher.h"

namespace datanotes {

// The thread that has hand edits recorded while no statement runs. Edits that come in a burst, as a
// checkout's do, should be one commit, so it waits for a quiet moment, but not for long.
class Lookout {
 public:
  // Calls `glance`, which must drain `watcher`, whenever that has something, and `record` after
  // each burst and about once a second. What they throw is dropped: the next statement meets the
  // same failure, and can report it.
  Lookout(Watcher& watcher, std::function<void()> glance, std::function<void()> record);
  ~Lookout();
  Lookout(const Lookout&) = delete;
  Lookout& operator=(const Lookout&) = delete;

 private:
  void Run();

  Watcher& watcher_;
  std::function<void()> glance_;
  std::function<void()> record_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace datanotes
