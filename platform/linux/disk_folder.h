#pragma once

#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "platform/files.h"
#include "platform/linux/descriptor.h"

// Listing and stamping on a real Linux file system.
namespace datanotes {

int64_t NanosecondsOf(const auto& time) {
  // Any time can be set on a file, but only those from 1678 to 2262 fit.
  constexpr int64_t kMostSeconds = 9'200'000'000;
  return std::clamp<int64_t>(time.tv_sec, -kMostSeconds, kMostSeconds) * 1'000'000'000 +
         time.tv_nsec;
}

FileType TypeOfMode(mode_t mode);
Stamp StampOfStatus(const struct stat& status);

// Sets the type and stamp of `entry` in `folder`, given the outcome of opening that.
void StatEntry(const Descriptor& opened, const std::string& folder, FolderEntry& entry);

// The folder at `below` under `parent`, or null. `path` is its path in the vault.
std::unique_ptr<OpenedFolder> OpenDiskFolder(const Descriptor& parent, const std::string& below,
                                             std::string path);

}  // namespace datanotes
