#include "journal/capture/survey.h"

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "base/error.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/capture/known_files.h"
#include "journal/capture/metastore_file.h"
#include "platform/parallel.h"
#include "platform/spelling.h"
#include "platform/sweep.h"

namespace datanotes {
namespace {

// The metastore is watched apart, and an editor's backup is nothing that a link names.
bool IsIgnored(std::string_view name) { return name == kMetastoreName || name.ends_with('~'); }

// One without a path if there is nothing to tell.
FileDifference CompareEntry(const Snapshot& snapshot, const PathsToCheck& to_check,
                            std::string path, const FolderEntry& entry,
                            std::optional<Error> fault = {}) {
  if (IsIgnored(FileNameOf(path))) return {};
  auto known = snapshot.AtExactPath(path);
  const bool as_known = known
                            ? LooksAsKnown(known->header(), entry) && !to_check.files.contains(path)
                            : entry.type == FileType::kMissing;
  if (!fault && as_known) return {};
  return {std::move(path), entry.type, std::move(fault), std::move(known)};
}

// With `spelling`, another file that `path` merely leads to is not taken for it.
FileDifference ComparePath(Files& files, const Snapshot& snapshot, const PathsToCheck& to_check,
                           const std::string& path, Spelling* spelling = nullptr) {
  try {
    FolderEntry entry = StatPath(files, path);
    if (entry.type == FileType::kFolder || IsInForeignFolder(path) ||
        (entry.type != FileType::kMissing && spelling != nullptr && !spelling->IsExact(path))) {
      entry.type = FileType::kMissing;
    }
    return CompareEntry(snapshot, to_check, path, entry);
  } catch (const Error& error) {
    if (error.code() == Code::kBusy) throw;
    return CompareEntry(snapshot, to_check, path, {.type = FileType::kFile}, error);
  }
}

void AddDifferences(std::vector<FileDifference>& differences, size_t count,
                    const std::function<FileDifference(size_t)>& compare) {
  const size_t first = differences.size();
  differences.resize(first + count);
  ParallelFor("looking at notes", count, 256,
              [&](size_t i) { differences[first + i] = compare(i); });
}

std::vector<Listing> SweepFolders(Files& files, Watcher& watcher, const PathsToCheck& to_check,
                                  Stamps stamps, const AsKnown& as_known) {
  std::vector<Listing> listings;
  for (const std::string& folder : to_check.folders) {
    if (!folder.empty() && to_check.CoversFolder(FolderOf(folder))) continue;
    for (Listing& listing : Sweep(files, watcher, folder, stamps, as_known))
      listings.push_back(std::move(listing));
  }
  std::ranges::sort(listings, {}, &Listing::folder);
  return listings;
}

KnownFiles FilesToFind(const Snapshot& snapshot, const PathsToCheck& to_check) {
  const bool everything = to_check.CoversFolder("");
  KnownFiles known_files(
      snapshot, [&](std::string_view path) { return everything || to_check.CoversFolder(path); });
  for (const std::string& path : to_check.files) known_files.Distrust(path);
  return known_files;
}

// Gives the known files in the swept folders that no listing had. A closed folder may yet hold
// them.
std::vector<std::string> CompareListings(const Snapshot& snapshot, const PathsToCheck& to_check,
                                         const std::vector<Listing>& listings,
                                         KnownFiles& known_files,
                                         std::vector<FileDifference>& differences) {
  std::vector<std::pair<const Listing*, const FolderEntry*>> unlike;
  for (const Listing& listing : listings) {
    if (listing.folder.empty() && listing.fault) throw Error(*listing.fault);
    if (listing.fault) {
      const FolderEntry closed{std::string(FileNameOf(listing.folder)), FileType::kFolder};
      known_files.Meet(FolderOf(listing.folder), closed.name);
      differences.push_back(
          CompareEntry(snapshot, to_check, listing.folder, closed, listing.fault));
    }
    const auto first = std::ssize(unlike);
    for (const FolderEntry& entry : listing.entries) {
      if (entry.type == FileType::kFolder || known_files.Confirm(listing.folder, entry)) continue;
      known_files.Meet(listing.folder, entry.name);
      unlike.emplace_back(&listing, &entry);
    }
    // Names are quicker to sort than the differences will be.
    std::sort(unlike.begin() + first, unlike.end(),
              [](const auto& a, const auto& b) { return a.second->name < b.second->name; });
  }
  AddDifferences(differences, unlike.size(), [&](size_t i) {
    return CompareEntry(snapshot, to_check,
                        JoinPath(unlike[i].first->folder, unlike[i].second->name),
                        *unlike[i].second);
  });
  return known_files.Absent();
}

// Adds those of `paths` that differ from another only in case or Unicode form.
void AddFoldedTwins(const std::vector<std::string>& paths, std::set<std::string>& twins) {
  std::unordered_map<uint64_t, const std::string*> first;
  for (const std::string& path : paths) {
    const auto [seen, is_first] = first.emplace(FoldedDigest(path, 0), &path);
    if (!is_first) twins.insert({*seen->second, path});
  }
}

}  // namespace

void PathsToCheck::Add(const Activity& activity) {
  files.insert(activity.files.begin(), activity.files.end());
  files.insert(activity.unsure.begin(), activity.unsure.end());
  folders.insert(activity.folders.begin(), activity.folders.end());
  if (activity.everything) folders.emplace();
}

bool PathsToCheck::Covers(std::string_view path) const {
  return files.contains(path) || CoversFolder(FolderOf(path));
}

bool PathsToCheck::CoversFolder(std::string_view folder) const {
  for (; !folders.empty(); folder = FolderOf(folder)) {
    if (folders.contains(folder)) return true;
    if (folder.empty()) break;
  }
  return false;
}

bool IsSurveyed(std::string_view path) {
  const std::string_view name = FileNameOf(path);
  return IsWatchedName(name) && !IsIgnored(name) && !IsInForeignFolder(path);
}

std::vector<FileDifference> Survey(Files& files, Watcher& watcher, const Snapshot& snapshot,
                                   const PathsToCheck& to_check) {
  std::vector<FileDifference> differences;
  std::set<std::string> maybe_misspelled;
  if (!to_check.folders.empty()) {
    const Stamps stamps = snapshot.size() > 0 ? Stamps::kTake : Stamps::kSkip;
    // A sweep starts on one core, with the first folders.
    constexpr size_t kNotesWorthAThread = 2000;
    std::optional<KnownFiles> known_files;
    std::atomic<KnownFiles*> ready = nullptr;
    SideTask indexing(snapshot.size() > kNotesWorthAThread,
                      [&] { ready = &known_files.emplace(FilesToFind(snapshot, to_check)); });
    const std::vector<Listing> listings = SweepFolders(
        files, watcher, to_check, stamps, [&](std::string_view folder, const FolderEntry& note) {
          return ready != nullptr && ready.load()->Confirm(folder, note);
        });
    indexing.Finish();
    const std::vector<std::string> unlisted =
        CompareListings(snapshot, to_check, listings, known_files.value(), differences);
    maybe_misspelled.insert(unlisted.begin(), unlisted.end());
  }
  std::vector<std::string> paths;
  for (const std::string& path : to_check.files) {
    if (!to_check.CoversFolder(FolderOf(path))) paths.push_back(path);
  }
  AddFoldedTwins(paths, maybe_misspelled);
  std::erase_if(paths, [&](const std::string& path) { return maybe_misspelled.contains(path); });
  AddDifferences(differences, paths.size(),
                 [&](size_t i) { return ComparePath(files, snapshot, to_check, paths[i]); });
  Spelling spelling(files);
  for (const std::string& path : maybe_misspelled) {
    CheckInterrupt();
    differences.push_back(ComparePath(files, snapshot, to_check, path, &spelling));
  }

  std::erase_if(differences,
                [](const FileDifference& difference) { return difference.path.empty(); });
  if (!std::ranges::is_sorted(differences, {}, &FileDifference::path)) {
    std::ranges::sort(differences, {}, &FileDifference::path);
  }
  return differences;
}

}  // namespace datanotes
