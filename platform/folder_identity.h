#pragma once

#include <cstdint>
#include <string>

namespace datanotes {

// What tells a folder from every other, and from those that had its path before. All is 0 for one
// that is missing.
struct FolderIdentity {
  uint64_t device = 0;
  uint64_t inode = 0;
  // File systems reuse inodes, so only this tells a new folder from a deleted one. It is in
  // nanoseconds, and 0 where none is kept.
  int64_t birth = 0;
  // Its file system makes up inode numbers, which need not outlast the mount.
  bool renumbered = false;
  // It lies in several layers of an overlay. The first write below it gave it a new birth time.
  bool copied_up = false;
};

// `path` is absolute.
FolderIdentity IdentifyFolder(const std::string& path);

}  // namespace datanotes
