#include "vault/files/watcher.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <string_view>
#include <thread>
#include <unordered_map>

#include "vault/files/descriptor.h"
#include "vault/files/open_writes.h"
#include "vault/path.h"

namespace datanotes {
namespace {

constexpr uint32_t kWatchedEvents = IN_CREATE | IN_DELETE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB |
                                    IN_MOVE | IN_MOVE_SELF | IN_DELETE_SELF | IN_EXCL_UNLINK;

void SortWithoutRepeats(std::vector<std::string>& paths) {
  std::sort(paths.begin(), paths.end());
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
}

class InotifyWatcher final : public Watcher {
 public:
  explicit InotifyWatcher(const std::string& root)
      : root_(open(root.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)),
        wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
        events_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)),
        deaf_(!root_ || !wake_ || !events_) {}

  // The kernel waits out a grace period for a group's watches and another for their inodes. Asked
  // for at once, as a bare close does, they take 10 ms; a moment apart, each is expedited. That
  // needs the removals to end before the first period does, so it fails for many watches.
  ~InotifyWatcher() override {
    constexpr std::chrono::microseconds kMoment(200);
    constexpr size_t kFewWatches = 12;
    if (getpid() != owner_ || folders_.empty() || folders_.size() > kFewWatches) return;
    for (const auto& watched : folders_) inotify_rm_watch(events_.get(), watched.first);
    std::this_thread::sleep_for(kMoment);
  }

  void Watch(const OpenedFolder& folder) override {
    if (deaf_) return;
    if (IsRemote(folder.descriptor()) || !AddWatch(folder)) deaf_ = true;
  }

  Activity Drain() override {
    const std::lock_guard lock(draining_);
    Activity activity{.everything = deaf_};
    while (events_ && ReadEvents(activity)) {
    }
    if (!departed_.empty()) ForgetDeparted();
    SortWithoutRepeats(activity.files);
    SortWithoutRepeats(activity.folders);
    activity.writing = open_writes_.Current(root_);
    return activity;
  }

  bool Wait(std::chrono::milliseconds timeout) override {
    constexpr int64_t kDeafInterval = 250;
    const bool deaf = deaf_;
    const int64_t wait = std::clamp<int64_t>(timeout.count(), 0, deaf ? kDeafInterval : INT_MAX);
    std::array<pollfd, 2> sources{
        {{.fd = wake_.get(), .events = POLLIN}, {.fd = events_.get(), .events = POLLIN}}};
    const int ready = poll(sources.data(), sources.size(), static_cast<int>(wait));
    eventfd_t wakes = 0;
    if (sources[0].revents != 0 && eventfd_read(wake_.get(), &wakes) == 0) return false;
    return sources[1].revents != 0 || (deaf && ready == 0);
  }

  void Wake() override { eventfd_write(wake_.get(), 1); }

 private:
  bool AddWatch(const OpenedFolder& folder) {
    const std::string path = PathOfDescriptor(folder.descriptor());
    // Keeps Drain from meeting an event of a watch that it does not know yet.
    const std::shared_lock not_draining(draining_);
    const int watch = inotify_add_watch(events_.get(), path.c_str(), kWatchedEvents);
    if (watch < 0) return false;
    const std::lock_guard lock(adding_);
    folders_[watch] = folder.path();
    return true;
  }

  // Whether there may be more.
  bool ReadEvents(Activity& activity) {
    const ssize_t size = read(events_.get(), buffer_.data(), buffer_.size());
    if (size < 0 && errno != EAGAIN) activity.everything = true;
    for (ssize_t at = 0; at < size;) {
      const auto& event = *reinterpret_cast<const inotify_event*>(&buffer_[at]);
      at += sizeof event;
      Hear(event, event.len == 0 ? "" : &buffer_[at], activity);
      at += event.len;
    }
    // A read that had room for another event has emptied the queue.
    return size > std::ssize(buffer_) - static_cast<ssize_t>(sizeof(inotify_event) + NAME_MAX + 1);
  }

  void Hear(const inotify_event& event, std::string_view name, Activity& activity) {
    if ((event.mask & IN_Q_OVERFLOW) != 0) activity.everything = true;
    const auto watched = folders_.find(event.wd);
    if (watched == folders_.end()) return;
    const std::string path = JoinPath(watched->second, name);
    if (name.empty()) {
      // The parent has told of all else that happens to a folder.
      if (path.empty() && (event.mask & IN_MODIFY) == 0) activity.everything = true;
      if (!path.empty() && (event.mask & IN_UNMOUNT) != 0) activity.folders.push_back(path);
      if ((event.mask & IN_IGNORED) != 0) folders_.erase(watched);
      return;
    }
    FollowWrites(event, path);
    if (name.starts_with('.')) return;
    if ((event.mask & IN_ISDIR) == 0) {
      if (activity.files.empty() || activity.files.back() != path) activity.files.push_back(path);
    } else if ((event.mask & IN_MODIFY) == 0) {
      activity.folders.push_back(path);
      if ((event.mask & IN_MOVED_FROM) != 0) departed_.insert(path);
    }
  }

  void FollowWrites(const inotify_event& event, const std::string& path) {
    if ((event.mask & IN_MOVED_FROM) != 0) {
      move_cookie_ = event.cookie;
      moved_from_ = path;
    } else if ((event.mask & IN_MOVED_TO) != 0) {
      open_writes_.Renamed(event.cookie == move_cookie_ ? moved_from_ : path, path);
    } else if ((event.mask & (IN_CLOSE_WRITE | IN_DELETE)) != 0) {
      open_writes_.Closed(path);
    } else if ((event.mask & (IN_CREATE | IN_MODIFY)) != 0 && (event.mask & IN_ISDIR) == 0) {
      open_writes_.Written(path);
    }
  }

  // Ends the watches in folders that moved. The sweep of their new place, if any, renews them.
  void ForgetDeparted() {
    std::erase_if(folders_, [this](const auto& watched) {
      std::string_view folder = watched.second;
      while (!folder.empty() && !departed_.contains(folder)) folder = FolderOf(folder);
      if (!folder.empty()) inotify_rm_watch(events_.get(), watched.first);
      return !folder.empty();
    });
    departed_.clear();
  }

  const pid_t owner_ = getpid();  // A forked child shares the watches, and must leave them.
  const Descriptor root_;
  const Descriptor wake_;
  const Descriptor events_;
  std::atomic<bool> deaf_;

  std::shared_mutex draining_;
  std::mutex adding_;
  std::unordered_map<int, std::string> folders_;  // By watch.
  std::set<std::string, std::less<>> departed_;
  OpenWrites open_writes_;
  uint32_t move_cookie_ = 0;
  std::string moved_from_;
  alignas(inotify_event) std::array<char, size_t{16} << 10> buffer_{};
};

}  // namespace

std::unique_ptr<Watcher> OpenWatcher(const std::string& root) {
  return std::make_unique<InotifyWatcher>(root);
}

}  // namespace datanotes
