#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "platform/files.h"
#include "platform/watcher.h"

namespace datanotes {

struct Listing {
  std::string folder;
  // All but dot files and folders. Notes (*.md) have their stamps, if those were asked for.
  std::vector<FolderEntry> entries;
  std::optional<Error> fault;  // Why the folder could not be listed, if so.
};

// Lists `folder` and every folder below it, on all cores, and has `watcher` watch each one first.
// Skips dot folders and follows no symlink. A missing folder gives no listing.
enum class Stamps : bool { kSkip, kTake };
std::vector<Listing> Sweep(Files& files, Watcher& watcher, const std::string& folder,
                           Stamps stamps = Stamps::kTake);

// By how much a file's time may have been rounded down. One without a fraction suggests a file
// system that keeps none, and FAT counts in twos.
int64_t RoundingOf(int64_t time);

// Whether a later change to the file is sure to change `stamp`, which was taken at or after
// `looked_at` (nanoseconds). File times are coarse, so a stamp as young as the look proves nothing.
bool IsTrustworthy(const Stamp& stamp, int64_t looked_at);

}  // namespace datanotes
