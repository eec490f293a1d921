#pragma once

#include <functional>
#include <list>
#include <memory>
#include <utility>

#include "base/mutex.h"

namespace datanotes {

// Callbacks that each last as long as a token. Thread-safe.
class Listeners {
 public:
  // Once the token is dead, `listener` is neither running nor called again.
  std::shared_ptr<void> Add(std::function<void()> listener) {
    const MutexLock lock(shared_->mutex);
    const auto place = shared_->listeners.insert(shared_->listeners.end(), std::move(listener));
    return {shared_.get(), [shared = shared_, place](void* /*token*/) {
              const MutexLock relock(shared->mutex);
              shared->listeners.erase(place);
            }};
  }

  bool empty() const {
    const MutexLock lock(shared_->mutex);
    return shared_->listeners.empty();
  }

  void Call() const {
    const MutexLock lock(shared_->mutex);
    for (const auto& listener : shared_->listeners) listener();
  }

 private:
  struct Shared {
    Mutex mutex;
    std::list<std::function<void()>> listeners GUARDED_BY(mutex);
  };
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace datanotes
