#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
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
// Skips dot folders and follows no symlink. A missing folder gives no listing. A note that is
// `as_known`, which any thread may ask once it has its stamp, is left out.
enum class Stamps : bool { kSkip, kTake };
using AsKnown = std::function<bool(std::string_view folder, const FolderEntry& note)>;
std::vector<Listing> Sweep(Files& files, Watcher& watcher, const std::string& folder,
                           Stamps stamps = Stamps::kTake, const AsKnown& as_known = nullptr);

}  // namespace datanotes
