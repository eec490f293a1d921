#include "platform/lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <utility>

#include "base/await.h"
#include "platform/linux/fork.h"

namespace datanotes {

// A descriptor of its own, so that threads exclude each other as processes do.
class FileLock::Handle {
 public:
  explicit Handle(const std::string& path) : file_(path, O_RDONLY) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  // Not left to close: a child on its way to exec has run no fork handler, and has a copy.
  ~Handle() { flock(file_.get(), LOCK_UN); }

  // A blocking flock could be neither timed nor interrupted without a signal.
  bool Try(const std::string& path) const {
    if (flock(file_.get(), LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK && errno != EINTR) FailOnFile("lock", path, errno);
    return false;
  }

 private:
  UnsharedDescriptor file_;
};

std::optional<FileLock> FileLock::Take(const std::string& path, std::chrono::milliseconds timeout) {
  auto handle = std::make_unique<Handle>(path);
  if (!Await(timeout, [&] { return handle->Try(path); })) return std::nullopt;
  return FileLock(std::move(handle));
}

FileLock::FileLock(std::unique_ptr<Handle> handle) : handle_(std::move(handle)) {}
FileLock::FileLock(FileLock&& other) noexcept = default;
FileLock& FileLock::operator=(FileLock&& other) noexcept = default;
FileLock::~FileLock() = default;

}  // namespace datanotes
