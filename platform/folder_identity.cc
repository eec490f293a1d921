#include "platform/folder_identity.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "platform/linux/disk_folder.h"

namespace datanotes {

FolderIdentity IdentifyFolder(const std::string& path) {
  constexpr uint32_t kExfat = 0x2011bab0;
  struct statx status {};
  if (statx(AT_FDCWD, path.c_str(), 0, STATX_INO | STATX_NLINK | STATX_BTIME, &status) != 0) {
    return {};
  }
  struct statfs system {};
  const auto type = statfs(path.c_str(), &system) == 0 ? static_cast<uint32_t>(system.f_type) : 0;
  const bool overlay = type == OVERLAYFS_SUPER_MAGIC;
  return {.device = makedev(status.stx_dev_major, status.stx_dev_minor),
          .inode = status.stx_ino,
          .birth = (status.stx_mask & STATX_BTIME) != 0 ? NanosecondsOf(status.stx_btime) : 0,
          .renumbered = overlay || type == MSDOS_SUPER_MAGIC || type == kExfat,
          // An overlay does not count the links of a folder that it merges.
          .copied_up = overlay && status.stx_nlink == 1};
}

}  // namespace datanotes
