#include "journal/capture/survey.h"

#include <algorithm>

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

// One without a path if there is nothing to tell.
Sighting Sight(const Snapshot& snapshot, std::string path, const FolderEntry& entry,
               std::optional<Error> fault = {}) {
  if (IsIgnored(FileNameOf(path))) return {};
  auto known = snapshot.AtExactPath(path);
  if (!fault && (known ? LooksAsKnown(known->header(), entry) : entry.type == FileType::kMissing)) {
    return {};
  }
  return {std::move(path), entry.type, std::move(fault), std::move(known)};
}

Sighting SightPath(Files& files, const Snapshot& snapshot, const std::string& path) {
  try {
    FolderEntry entry = StatPath(files, path);
    if (entry.type == FileType::kFolder) entry.type = FileType::kMissing;
    return Sight(snapshot, path, entry);
  } catch (const Error& error) {
    if (error.code() == Code::kBusy) throw;
    return Sight(snapshot, path, {.type = FileType::kFile}, error);
  }
}

void AddSightings(std::vector<Sighting>& sightings, size_t count,
                  const std::function<Sighting(size_t)>& sight) {
  const size_t first = sightings.size();
  sightings.resize(first + count);
  ParallelFor("looking at notes", count, 256, [&](size_t i) { sightings[first + i] = sight(i); });
}

std::vector<Listing> SweepDoubt(Files& files, Watcher& watcher, const Doubt& doubt, Stamps stamps) {
  std::vector<Listing> listings;
  for (const std::string& folder : doubt.folders) {
    if (!folder.empty() && doubt.CoversFolder(FolderOf(folder))) continue;
    for (Listing& listing : Sweep(files, watcher, folder, stamps))
      listings.push_back(std::move(listing));
  }
  std::sort(listings.begin(), listings.end(),
            [](const Listing& a, const Listing& b) { return a.folder < b.folder; });
  return listings;
}

// Gives the known files in the swept folders that no listing had. A closed folder may yet hold
// them.
std::vector<std::string> CompareListings(const Snapshot& snapshot, const Doubt& doubt,
                                         const std::vector<Listing>& listings,
                                         std::vector<Sighting>& sightings) {
  const bool everything = doubt.CoversFolder("");
  RollCall roll(snapshot,
                [&](std::string_view path) { return everything || doubt.CoversFolder(path); });
  std::vector<std::pair<const Listing*, const FolderEntry*>> unlike;
  for (const Listing& listing : listings) {
    if (listing.folder.empty() && listing.fault) throw Error(*listing.fault);
    if (listing.fault) {
      const FolderEntry closed{std::string(FileNameOf(listing.folder)), FileType::kFolder};
      roll.Answer(FolderOf(listing.folder), closed);
      sightings.push_back(Sight(snapshot, listing.folder, closed, listing.fault));
    }
    const auto first = std::ssize(unlike);
    for (const FolderEntry& entry : listing.entries) {
      if (entry.type != FileType::kFolder && !roll.Answer(listing.folder, entry)) {
        unlike.emplace_back(&listing, &entry);
      }
    }
    // Names are quicker to sort than the sightings will be.
    std::sort(unlike.begin() + first, unlike.end(),
              [](const auto& a, const auto& b) { return a.second->name < b.second->name; });
  }
  AddSightings(sightings, unlike.size(), [&](size_t i) {
    return Sight(snapshot, JoinPath(unlike[i].first->folder, unlike[i].second->name),
                 *unlike[i].second);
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
  std::vector<Sighting> sightings;
  std::vector<std::string> paths;
  if (!doubt.folders.empty()) {
    const Stamps stamps = snapshot.size() > 0 ? Stamps::kTake : Stamps::kSkip;
    paths = CompareListings(snapshot, doubt, SweepDoubt(files, watcher, doubt, stamps), sightings);
  }
  for (const std::string& path : doubt.files) {
    if (!doubt.CoversFolder(FolderOf(path))) paths.push_back(path);
  }
  std::sort(paths.begin(), paths.end());
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  AddSightings(sightings, paths.size(),
               [&](size_t i) { return SightPath(files, snapshot, paths[i]); });

  std::erase_if(sightings, [](const Sighting& sighting) { return sighting.path.empty(); });
  const auto by_path = [](const Sighting& a, const Sighting& b) { return a.path < b.path; };
  if (!std::is_sorted(sightings.begin(), sightings.end(), by_path)) {
    std::sort(sightings.begin(), sightings.end(), by_path);
  }
  return sightings;
}

}  // namespace datanotes
