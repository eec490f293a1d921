#include "vault/files/sweep.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <span>
#include <utility>

#include "vault/error.h"
#include "vault/parallel.h"
#include "vault/path.h"
#include "vault/progress.h"

namespace datanotes {
namespace {

// Workers share two kinds of task: listing a folder, and taking the stamps of a part of a listing.
// So the notes of one large folder are stamped on other cores while it is still being listed.
class Sweeper {
 public:
  Sweeper(Files& files, Watcher& watcher) : files_(files), watcher_(watcher) {}

  std::vector<Listing> Run(const std::string& folder) {
    constexpr size_t kMostWorkers = 8;
    folders_.push_back({.listing = {.folder = folder}});
    tasks_.push_back({.folder = &folders_.back()});
    ParallelFor("listing notes", kMostWorkers, 1, [this](size_t) { Work(); });
    std::vector<Listing> listings;
    listings.reserve(folders_.size());
    for (Folder& swept : folders_) {
      if (!swept.missing) listings.push_back(Gather(swept));
    }
    return listings;
  }

 private:
  using Part = std::vector<FolderEntry>;
  struct Folder {
    Listing listing;
    std::list<Part> parts;
    bool missing = false;
  };
  struct Task {
    Folder* folder = nullptr;
    std::span<FolderEntry> notes;  // Those to stamp; with none, the folder is to be listed.
  };

  void Work() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [this] { return !tasks_.empty() || busy_ == 0 || stopped_; });
      if (tasks_.empty() || stopped_) break;
      const Task task = tasks_.back();
      tasks_.pop_back();
      ++busy_;
      const size_t done = stamped_ += task.notes.size();
      const size_t total = found_;
      lock.unlock();
      try {
        Report("listing notes", done, total);
        Perform(task);
      } catch (...) {
        lock.lock();
        stopped_ = true;
        changed_.notify_all();
        throw;
      }
      lock.lock();
      --busy_;
    }
    changed_.notify_all();
  }

  void Perform(const Task& task) {
    Folder& folder = *task.folder;
    const std::string& path = folder.listing.folder;
    try {
      if (!task.notes.empty()) {
        files_.Stat(path, task.notes);
        return;
      }
      watcher_.Watch(path);
      folder.missing = !files_.ListInParts(path, [&](Part part) { Add(folder, std::move(part)); });
    } catch (const Error& error) {
      const std::lock_guard lock(mutex_);
      folder.listing.fault = error.what();
    }
  }

  void Add(Folder& folder, Part part) {
    std::erase_if(part, [](const FolderEntry& entry) { return entry.name.starts_with('.'); });
    const auto others = std::partition(part.begin(), part.end(), [](const FolderEntry& entry) {
      return entry.type != FileType::kFolder && IsNotePath(entry.name);
    });
    const std::span notes(part.begin(), others);
    const std::span rest(others, part.end());
    folder.parts.push_back(std::move(part));

    const std::lock_guard lock(mutex_);
    for (const FolderEntry& entry : rest) {
      if (entry.type != FileType::kFolder) continue;
      folders_.push_back({.listing = {.folder = JoinPath(folder.listing.folder, entry.name)}});
      tasks_.push_back({.folder = &folders_.back()});
    }
    if (!notes.empty()) tasks_.push_back({.folder = &folder, .notes = notes});
    found_ += notes.size();
    if (!tasks_.empty()) changed_.notify_all();
  }

  static Listing Gather(Folder& folder) {
    if (!folder.listing.fault.empty()) return std::move(folder.listing);
    size_t count = 0;
    for (const Part& part : folder.parts) count += part.size();
    std::vector<FolderEntry>& entries = folder.listing.entries;
    entries.reserve(count);
    for (; !folder.parts.empty(); folder.parts.pop_front()) {
      for (FolderEntry& entry : folder.parts.front()) {
        if (entry.type != FileType::kMissing) entries.push_back(std::move(entry));
      }
    }
    return std::move(folder.listing);
  }

  Files& files_;
  Watcher& watcher_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Folder> folders_;  // Tasks point into it.
  std::vector<Task> tasks_;
  size_t busy_ = 0;
  size_t found_ = 0;
  size_t stamped_ = 0;
  bool stopped_ = false;
};

}  // namespace

std::vector<Listing> Sweep(Files& files, Watcher& watcher, const std::string& folder) {
  return Sweeper(files, watcher).Run(folder);
}

bool IsTrustworthy(const Stamp& stamp, int64_t looked_at) {
  constexpr int64_t kSecond = 1'000'000'000;
  constexpr int64_t kTick = kSecond / 50;  // The kernel's coarse clock, and exFAT's on top.
  // A time without a fraction suggests a file system that keeps none. FAT counts in twos.
  const auto grain = [](int64_t time) { return time % kSecond == 0 ? 2 * kSecond + kTick : kTick; };
  // Anyone can set the modification time, so one far ahead says nothing. It matters only where the
  // file system keeps no change time.
  const bool just_modified = stamp.modified + grain(stamp.modified) >= looked_at &&
                             stamp.modified - grain(stamp.modified) <= looked_at;
  return stamp.changed + grain(stamp.changed) < looked_at && !just_modified;
}

}  // namespace datanotes
