#include "journal/capture/survey.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_set>

#include "journal/capture/metastore_file.h"
#include "vault/error.h"
#include "vault/files/sweep.h"
#include "vault/parallel.h"
#include "vault/path.h"

namespace datanotes {
namespace {

// The metastore is watched apart, and an editor's backup is nothing that a link names.
bool IsIgnored(std::string_view name) { return name == kMetastoreName || name.ends_with('~'); }

bool LooksAsKnown(const NoteRef& known, const FolderEntry& entry) {
  if (known.kind() == NoteKind::kAttachment) return entry.type == FileType::kFile;
  return entry.type == FileType::kFile && known.header().trusted != 0 &&
         known.header().stamp == entry.stamp;
}

// Compares entries with a snapshot, from any thread.
class Comparison {
 public:
  explicit Comparison(const Snapshot& snapshot) : snapshot_(snapshot) {}

  void Add(std::string path, const FolderEntry& entry, std::optional<Error> fault = {}) {
    if (IsIgnored(FileNameOf(path))) return;
    auto known = snapshot_.AtExactPath(path);
    if (known) ++known_;
    if (!fault && (known ? LooksAsKnown(*known, entry) : entry.type == FileType::kMissing)) {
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

  // How many of the added paths the snapshot has.
  size_t known() const { return known_; }

  std::vector<Sighting> Take() {
    std::sort(sightings_.begin(), sightings_.end(),
              [](const Sighting& a, const Sighting& b) { return a.path < b.path; });
    return std::move(sightings_);
  }

 private:
  const Snapshot& snapshot_;
  std::atomic<size_t> known_ = 0;
  std::mutex mutex_;
  std::vector<Sighting> sightings_;
};

std::vector<Listing> SweepDoubt(Files& files, Watcher& watcher, const Doubt& doubt) {
  std::vector<Listing> listings;
  for (const std::string& folder : doubt.folders) {
    if (!folder.empty() && doubt.CoversFolder(FolderOf(folder))) continue;
    for (Listing& listing : Sweep(files, watcher, folder)) listings.push_back(std::move(listing));
  }
  return listings;
}

void CompareListings(const std::vector<Listing>& listings, Comparison& comparison) {
  std::vector<std::pair<const Listing*, const FolderEntry*>> entries;
  for (const Listing& listing : listings) {
    if (listing.folder.empty() && listing.fault) throw Error(*listing.fault);
    if (listing.fault) {
      comparison.Add(listing.folder, {.type = FileType::kFolder}, listing.fault);
    }
    for (const FolderEntry& entry : listing.entries) {
      if (entry.type != FileType::kFolder) entries.emplace_back(&listing, &entry);
    }
  }
  ParallelFor("looking at notes", entries.size(), 1024, [&](size_t i) {
    comparison.Add(JoinPath(entries[i].first->folder, entries[i].second->name), *entries[i].second);
  });
}

// The known files in the swept folders that no listing had. A closed folder may yet hold them.
std::vector<std::string> Unlisted(const Snapshot& snapshot, const Doubt& doubt,
                                  const std::vector<Listing>& listings, size_t listed) {
  const bool everything = doubt.CoversFolder("");
  if (everything && listed == snapshot.size()) return {};
  std::unordered_set<std::string> seen;
  for (const Listing& listing : listings) {
    if (listing.fault) seen.insert(listing.folder);
    for (const FolderEntry& entry : listing.entries) {
      if (entry.type != FileType::kFolder) seen.insert(JoinPath(listing.folder, entry.name));
    }
  }
  std::vector<std::string> unlisted;
  snapshot.ForEach([&](const NoteRef& note) {
    const std::string_view path = note.path();
    if (doubt.CoversFolder(path) && !seen.contains(std::string(path))) {
      unlisted.emplace_back(path);
    }
  });
  return unlisted;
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
    const std::vector<Listing> listings = SweepDoubt(files, watcher, doubt);
    CompareListings(listings, comparison);
    paths = Unlisted(snapshot, doubt, listings, comparison.known());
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
