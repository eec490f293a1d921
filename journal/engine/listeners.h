#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

namespace datanotes {

// Callbacks that each last as long as a token. Thread-safe.
class Listeners {
 public:
  // Once the token is dead, `listener` is neither running nor called again.
  std::shared_ptr<void> Add(std::function<void()> listener) {
    const std::lock_guard lock(shared_->mutex);
    const auto place = shared_->listeners.insert(shared_->listeners.end(), std::move(listener));
    return {shared_.get(), [shared = shared_, place](void* /*token*/) {
              const std::lock_guard relock(shared->mutex);
              shared->listeners.erase(place);
            }};
  }

  bool empty() const {
    const std::lock_guard lock(shared_->mutex);
    return shared_->listeners.empty();
  }

  void Call() const {
    const std::lock_guard lock(shared_->mutex);
    for (const auto& listener : shared_->listeners) listener();
  }

 private:
  struct Shared {
    std::mutex mutex;
    std::list<std::function<void()>> listeners;
  };
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace datanotes
