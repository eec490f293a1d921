#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace datanotes {

// An exclusive advisory lock on an existing file or folder, among threads and processes alike. It
// ends with this object or with its process; a forked child neither holds nor releases it.
class FileLock {
 public:
  // Waits up to `timeout`, heeding interrupts; nullopt if the lock stayed taken. `path` is
  // absolute, and not a database: closing a file drops the locks that SQLite holds on it.
  static std::optional<FileLock> Take(const std::string& path, std::chrono::milliseconds timeout);

  FileLock(FileLock&& other) noexcept;
  FileLock& operator=(FileLock&& other) noexcept;
  ~FileLock();

 private:
  class Handle;
  explicit FileLock(std::unique_ptr<Handle> handle);
  std::unique_ptr<Handle> handle_;
};

}  // namespace datanotes
