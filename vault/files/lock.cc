#include "vault/files/lock.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <thread>
#include <unordered_set>
#include <utility>

#include "vault/files/descriptor.h"
#include "vault/progress.h"

namespace datanotes {
namespace {

// The descriptors of this process's locks. A forked child closes its copies, or else a lock would
// outlive a parent that is killed.
struct LockDescriptors {
  std::mutex mutex;
  std::unordered_set<Descriptor*> open;

  static LockDescriptors& Get() {
    // Never destroyed, since threads may hold locks while the process exits.
    static auto* const all = new LockDescriptors;
    return *all;
  }
};

// Registered as the library loads. A fork prepares in the reverse order, so it takes this mutex
// last, after those under which locks are taken.
[[maybe_unused]] const int kForkHandlers = pthread_atfork(
    [] { LockDescriptors::Get().mutex.lock(); }, [] { LockDescriptors::Get().mutex.unlock(); },
    [] {
      for (Descriptor* file : LockDescriptors::Get().open) *file = Descriptor(-1);
      LockDescriptors::Get().mutex.unlock();
    });

}  // namespace

// A descriptor of its own, so that threads exclude each other as processes do.
class FileLock::Handle {
 public:
  explicit Handle(const std::string& path) {
    LockDescriptors& all = LockDescriptors::Get();
    const std::lock_guard lock(all.mutex);
    file_ = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    if (!file_) FailOnFile("lock", path, file_.error());
    all.open.insert(&file_);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  ~Handle() {
    LockDescriptors& all = LockDescriptors::Get();
    const std::lock_guard lock(all.mutex);
    // Not left to close: a child on its way to exec has run no fork handler, and has a copy.
    if (file_) flock(file_.get(), LOCK_UN);
    all.open.erase(&file_);
  }

  int get() const { return file_.get(); }

 private:
  Descriptor file_{-1};
};

std::optional<FileLock> FileLock::Take(const std::string& path, std::chrono::milliseconds timeout) {
  constexpr std::chrono::microseconds kFirstPause(25);
  constexpr std::chrono::microseconds kLongestPause(1000);
  auto handle = std::make_unique<Handle>(path);
  const auto start = std::chrono::steady_clock::now();
  // A blocking flock could be neither timed nor interrupted without a signal.
  for (auto pause = kFirstPause; flock(handle->get(), LOCK_EX | LOCK_NB) != 0;
       pause = std::min(pause * 2, kLongestPause)) {
    if (errno != EWOULDBLOCK && errno != EINTR) FailOnFile("lock", path, errno);
    const auto waited = std::chrono::steady_clock::now() - start;
    if (std::chrono::floor<std::chrono::milliseconds>(waited) >= timeout) return std::nullopt;
    Heed();
    std::this_thread::sleep_for(pause);
  }
  return FileLock(std::move(handle));
}

FileLock::FileLock(std::unique_ptr<Handle> handle) : handle_(std::move(handle)) {}
FileLock::FileLock(FileLock&& other) noexcept = default;
FileLock& FileLock::operator=(FileLock&& other) noexcept = default;
FileLock::~FileLock() = default;

}  // namespace datanotes
