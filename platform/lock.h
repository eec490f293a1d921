#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "platform/await.h"
#include "platform/env.h"

namespace datanotes {

// An exclusive advisory lock on an existing file or folder, among threads and processes alike. It
// ends with this object or with its process; a forked child neither holds nor releases it.
class FileLock {
 public:
  // Waits up to `timeout`, heeding interrupts; nullopt if the lock stayed taken. `path` is
  // absolute, and not a database: closing a file drops the locks that SQLite holds on it.
  static std::optional<FileLock> Take(const std::string& path, std::chrono::milliseconds timeout) {
    auto file = env().OpenShared(path, SharedFile::Opening::kRead);
    // A blocking call could be neither timed nor interrupted without a signal.
    if (!Await(timeout, [&] { return file->LockWhole(); })) return std::nullopt;
    return FileLock(std::move(file));
  }

 private:
  explicit FileLock(std::unique_ptr<SharedFile> file) : file_(std::move(file)) {}
  std::unique_ptr<SharedFile> file_;
};

}  // namespace datanotes
