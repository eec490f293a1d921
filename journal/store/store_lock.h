#pragma once

#include <chrono>
#include <optional>
#include <utility>

#include "base/error.h"
#include "journal/home/home.h"
#include "journal/store/store.h"
#include "platform/lock.h"

namespace datanotes {

// While one lives, no other thread or process can record or install anything. A function that must
// run under it takes it as an argument.
class StoreLock {
 public:
  // Nullopt if another has it for all of `timeout`. A store without a home is always free.
  static std::optional<StoreLock> Take(const Home* home, std::chrono::milliseconds timeout) {
    if (home == nullptr) return StoreLock(std::nullopt);
    try {
      auto file = FileLock::Take(home->store_lock, timeout);
      return file ? std::optional(StoreLock(std::move(file))) : std::nullopt;
    } catch (const Error& error) {
      if (error.code() != Code::kIo && error.code() != Code::kDenied) throw;
      throw StoreError(error.code(), error.what());
    }
  }

 private:
  explicit StoreLock(std::optional<FileLock> file) : file_(std::move(file)) {}
  std::optional<FileLock> file_;
};

}  // namespace datanotes
