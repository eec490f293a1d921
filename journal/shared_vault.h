#pragma once

#include <memory>
#include <string>

#include "base/mutex.h"
#include "journal/engine/engine.h"
#include "journal/feed/delivery.h"
#include "journal/search/search_index.h"
#include "platform/fork.h"

namespace datanotes {

// What the connections of one process share for one vault. Its threads end with the last of them,
// or else as the process exits. Thread-safe.
class SharedVault {
 public:
  // The vault in the folder `path`, where "~" is the user's. Without `threads`, nothing runs in the
  // background.
  static std::shared_ptr<SharedVault> At(const std::string& path, bool threads);

  SharedVault(const std::string& root, bool threads);

  Engine& engine() const { return *engine_; }
  SearchIndex& search_index() { return search_index_; }
  // Starts to deliver webhooks, unless that is under way, and has it look for new ones.
  void Deliver();
  // Whether this object was made by the process that forked ours, and so must not be used.
  bool inherited() const { return process_.inherited(); }

 private:
  struct Registry;
  static Registry& registry();

  std::shared_ptr<Engine> engine_;
  SearchIndex search_index_;
  bool threads_;
  ProcessMark process_;
  Mutex mutex_;
  std::unique_ptr<Delivery> delivery_ GUARDED_BY(mutex_);
};

}  // namespace datanotes
