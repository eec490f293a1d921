#include "platform/sweep.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/link_files.h"
#include "base/mutex.h"
#include "base/path.h"
#include "base/progress.h"
#include "platform/parallel.h"

namespace datanotes {
namespace {

// Workers share two kinds of task: listing a folder, and taking the stamps of a part of a listing.
// So the notes of one large folder are stamped on other cores while it is still being listed.
class Sweeper {
 public:
  Sweeper(Files& files, Watcher& watcher, Stamps stamps, const AsKnown& as_known)
      : files_(files), watcher_(watcher), stamps_(stamps), as_known_(as_known) {}

  std::vector<Listing> Run(const std::string& folder) {
    constexpr size_t kMostWorkers = 8;
    MutexLock lock(mutex_);
    folders_.push_back({.listing = {.folder = folder}});
    tasks_.push_back({.folder = &folders_.back()});
    lock.Unlock();
    ParallelFor("listing notes", kMostWorkers, 1, [this](size_t) { Work(); });
    lock.Relock();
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
  // Stamps `notes` in the folder `opened`. With no notes it lists `folder`, and `opened` is the
  // parent, if that was kept open.
  struct Task {
    Folder* folder = nullptr;
    std::shared_ptr<OpenedFolder> opened;
    std::span<FolderEntry> notes;
  };

  void Work() {
    MutexLock lock(mutex_);
    for (;;) {
      lock.Wait(changed_,
                [this]() REQUIRES(mutex_) { return !tasks_.empty() || busy_ == 0 || stopped_; });
      if (tasks_.empty() || stopped_) break;
      Task task = std::move(tasks_.back());
      tasks_.pop_back();
      ++busy_;
      lock.Unlock();
      try {
        Report("listing notes", stamped_, found_);
        Perform(std::move(task));
      } catch (...) {
        lock.Relock();
        stopped_ = true;
        changed_.notify_all();
        throw;
      }
      lock.Relock();
      --busy_;
    }
    changed_.notify_all();
  }

  void Perform(Task task) {
    try {
      if (task.notes.empty()) {
        List(*task.folder, std::move(task.opened));
      } else {
        StampNotes(*task.opened, task.notes);
      }
    } catch (const Error& error) {
      if (error.code() == Code::kBusy) throw;
      const MutexLock lock(mutex_);
      task.folder->listing.fault = error;
    }
  }

  void List(Folder& folder, std::shared_ptr<OpenedFolder> parent) {
    const std::string& path = folder.listing.folder;
    const std::shared_ptr<OpenedFolder> opened =
        parent ? parent->Enter(std::string(FileNameOf(path))) : files_.OpenFolder(path);
    parent.reset();
    folder.missing = !opened;
    if (!opened) return;
    watcher_.Watch(*opened);
    while (std::optional<Part> part = opened->ListMore()) {
      std::erase_if(*part, [](const FolderEntry& entry) { return !IsWatchedName(entry.name); });
      ShareOut(folder, opened, folder.parts.emplace_back(std::move(*part)));
    }
  }

  void ShareOut(Folder& folder, const std::shared_ptr<OpenedFolder>& opened, Part& part) {
    constexpr size_t kWorthSharing = 48;
    const auto is_folder = [](const FolderEntry& entry) { return entry.type == FileType::kFolder; };
    const auto others = std::partition(part.begin(), part.end(), [&](const FolderEntry& entry) {
      return stamps_ == Stamps::kTake && !is_folder(entry) &&
             (IsNotePath(entry.name) || LinkFileAt(entry.name));
    });
    AddFolders(folder, opened, {others, std::partition(others, part.end(), is_folder)});
    const std::span notes(part.begin(), others);
    found_ += notes.size();
    if (notes.size() < kWorthSharing) {
      StampNotes(*opened, notes);
      return;
    }
    const MutexLock lock(mutex_);
    tasks_.push_back({.folder = &folder, .opened = opened, .notes = notes});
    changed_.notify_one();
  }

  void AddFolders(const Folder& parent, const std::shared_ptr<OpenedFolder>& opened,
                  std::span<const FolderEntry> entries) {
    // The host's descriptors are not ours to use up, however deep the vault is.
    constexpr size_t kMostKeptOpen = 16;
    if (entries.empty()) return;
    const MutexLock lock(mutex_);
    std::erase_if(kept_open_,
                  [&](const auto& kept) { return kept.expired() || kept.lock() == opened; });
    const bool keep = kept_open_.size() < kMostKeptOpen;
    if (keep) kept_open_.push_back(opened);
    for (const FolderEntry& entry : entries) {
      folders_.push_back({.listing = {.folder = JoinPath(parent.listing.folder, entry.name)}});
      tasks_.push_back({.folder = &folders_.back(), .opened = keep ? opened : nullptr});
    }
    if (tasks_.size() > 1) changed_.notify_all();
  }

  void StampNotes(OpenedFolder& opened, std::span<FolderEntry> notes) {
    opened.Stat(notes);
    for (FolderEntry& note : notes) {
      if (note.type != FileType::kFile) continue;
      watcher_.Follow(opened.path(), note.name, note.stamp, note.linked);
      if (as_known_ && as_known_(opened.path(), note)) note = {};
    }
    stamped_ += notes.size();
  }

  static Listing Gather(Folder& folder) {
    if (folder.listing.fault) return std::move(folder.listing);
    std::vector<FolderEntry>& entries = folder.listing.entries;
    for (; !folder.parts.empty(); folder.parts.pop_front()) {
      for (FolderEntry& entry : folder.parts.front()) {
        if (entry.type != FileType::kMissing) entries.push_back(std::move(entry));
      }
    }
    return std::move(folder.listing);
  }

  Files& files_;
  Watcher& watcher_;
  Stamps stamps_;
  const AsKnown& as_known_;
  Mutex mutex_;
  std::condition_variable changed_;
  std::deque<Folder> folders_ GUARDED_BY(mutex_);  // Tasks point into it.
  std::vector<Task> tasks_ GUARDED_BY(mutex_);
  size_t busy_ GUARDED_BY(mutex_) = 0;
  bool stopped_ GUARDED_BY(mutex_) = false;
  std::vector<std::weak_ptr<OpenedFolder>> kept_open_ GUARDED_BY(mutex_);
  std::atomic<size_t> found_ = 0;
  std::atomic<size_t> stamped_ = 0;
};

}  // namespace

std::vector<Listing> Sweep(Files& files, Watcher& watcher, const std::string& folder, Stamps stamps,
                           const AsKnown& as_known) {
  return Sweeper(files, watcher, stamps, as_known).Run(folder);
}

}  // namespace datanotes
