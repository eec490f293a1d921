#include "journal/capture/survey.h"

#include <algorithm>
#include <mutex>

#include "journal/capture/metastore_file.h"
#include "journal/capture/roll_call.h"
#include "vault/error.h"
#include "vault/files/sweep.h"
#include "vault/parallel.h"
#include "vault/path.h"

namespace datanotes {
namespace {

// The metastore is watched apart, and an editor's backup is nothing that a link names.
bool IsIgnored(std::string_view name) { return name == kMetastoreName || name.ends_with('~'); }

// Compares entries with a snapshot, from any thread.
class Comparison {
 public:
  explicit Comparison(const Snapshot& snapshot) : snapshot_(snapshot) {}

  void Add(std::string path, const FolderEntry& entry, std::optional<Error> fault = {}) {
    if (IsIgnored(FileNameOf(path))) return;
    auto known = snapshot_.AtExactPath(path);
    if (!fault &&
        (known ? LooksAsKnown(known->header(), entry) : entry.type == FileType::kMissing)) {
      return;
    }
    const std::lock_guard lock(mutex_);
    sightings_.push_back({std::move(path), entry.type, std::move(fault), std::move(known)});
  }

  void AddPath(Files& files, const std::string& path) {
    try {
      FolderEntry entry = StatPath(files, path);
      if (entry.type == FileType::kFolder) entry.type = FileType::kMissing;
      Add(path, entry);
    } catch (const Error& error) {
      if (error.code() == Code::kBusy) throw;
      Add(path, {.type = FileType::kFile}, error);
    }
  }

  std::vector<Sighting> Take() {
    std::sort(sightings_.begin(), sightings_.end(),
              [](const Sighting& a, const Sighting& b) { return a.path < b.path; });
    return std::move(sightings_);
  }

 private:
  const Snapshot& snapshot_;
  std::mutex mutex_;
  std::vector<Sighting> sightings_;
};

std::vector<Listing> SweepDoubt(Files& files, Watcher& watcher, const Doubt& doubt, Stamps stamps) {
  std::vector<Listing> listings;
  for (const std::string& folder : doubt.folders) {
    if (!folder.empty() && doubt.CoversFolder(FolderOf(folder))) continue;
    for (Listing& listing : Sweep(files, watcher, folder, stamps))
      listings.push_back(std::move(listing));
  }
  return listings;
}

// Gives the known files in the swept folders that no listing had. A closed folder may yet hold
// them.
std::vector<std::string> CompareListings(const Snapshot& snapshot, const Doubt& doubt,
                                         const std::vector<Listing>& listings,
                                         Comparison& comparison) {
  const bool everything = doubt.CoversFolder("");
  RollCall roll(snapshot,
                [&](std::string_view path) { return everything || doubt.CoversFolder(path); });
  std::vector<std::pair<const Listing*, const FolderEntry*>> unlike;
  for (const Listing& listing : listings) {
    if (listing.folder.empty() && listing.fault) throw Error(*listing.fault);
    if (listing.fault) {
      const FolderEntry closed{std::string(FileNameOf(listing.folder)), FileType::kFolder};
      roll.Answer(FolderOf(listing.folder), closed);
      comparison.Add(listing.folder, closed, listing.fault);
    }
    for (const FolderEntry& entry : listing.entries) {
      if (entry.type != FileType::kFolder && !roll.Answer(listing.folder, entry)) {
        unlike.emplace_back(&listing, &entry);
      }
    }
  }
  ParallelFor("looking at notes", unlike.size(), 1024, [&](size_t i) {
    comparison.Add(JoinPath(unlike[i].first->folder, unlike[i].second->name), *unlike[i].second);
  });
  return roll.Absent();
}

}  // namespace

void Doubt::Add(const Activity& activity) {
  files.insert(activity.files.begin(), activity.files.end());
  folders.insert(activity.folders.begin(), activity.folders.end());
  if (activity.everything) folders.emplace();
}

bool Doubt::Covers(std::string_view path) const {
  return files.contains(path) || CoversFolder(FolderOf(path));
}

bool Doubt::CoversFolder(std::string_view folder) const {
  for (; !folders.empty(); folder = FolderOf(folder)) {
    if (folders.contains(folder)) return true;
    if (folder.empty()) break;
  }
  return false;
}

std::vector<Sighting> Survey(Files& files, Watcher& watcher, const Snapshot& snapshot,
                             const Doubt& doubt) {
  Comparison comparison(snapshot);
  std::vector<std::string> paths;
  if (!doubt.folders.empty()) {
    const Stamps stamps = snapshot.size() > 0 ? Stamps::kTake : Stamps::kSkip;
    paths = CompareListings(snapshot, doubt, SweepDoubt(files, watcher, doubt, stamps), comparison);
  }
  for (const std::string& path : doubt.files) {
    if (!doubt.CoversFolder(FolderOf(path))) paths.push_back(path);
  }
  std::sort(paths.begin(), paths.end());
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  ParallelFor("looking at notes", paths.size(), 256,
              [&](size_t i) { comparison.AddPath(files, paths[i]); });
  return comparison.Take();
}

}  // namespace datanotes
