#include "platform/linux/descriptor.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <system_error>

#include "base/error.h"
#include "platform/fork.h"

namespace datanotes {
namespace {

Descriptor OpenNameByName(const Descriptor& root, const std::string& path, int flags, mode_t mode) {
  Descriptor reached(-1);
  for (size_t start = 0;;) {
    const size_t slash = path.find('/', start);
    const bool last = slash == std::string::npos;
    const std::string name = path.substr(start, slash - start);
    if (name.empty() || name == "..") {
      errno = EXDEV;
      return Descriptor(-1);
    }
    const int how = last ? flags : O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    reached = Descriptor(openat((reached ? reached : root).get(), name.c_str(), how, mode));
    if (last || !reached) return reached;
    start = slash + 1;
  }
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  std::swap(error_, other.error_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor OpenBeneath(const Descriptor& root, const std::string& path, int flags, mode_t mode) {
  flags |= O_CLOEXEC | O_NOFOLLOW;
  if ((flags & O_PATH) == 0) flags |= O_NONBLOCK | O_NOCTTY;
  if (path.empty()) return Descriptor(openat(root.get(), ".", flags, mode));
  open_how how{.flags = static_cast<uint64_t>(flags),
               .mode = mode,
               .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
  Descriptor file(
      static_cast<int>(syscall(SYS_openat2, root.get(), path.c_str(), &how, sizeof how)));
  // Kernels before 5.6 lack the call, and sandboxes refuse it in either way.
  const bool refused =
      file.error() == ENOSYS || (file.error() == EPERM && (flags & O_NOATIME) == 0);
  if (refused || file.error() == ENAMETOOLONG) return OpenNameByName(root, path, flags, mode);
  return file;
}

struct stat StatusAt(const Descriptor& root, const std::string& path) {
  struct stat status {};
  if (fstatat(root.get(), path.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return {};
  return status;
}

std::string PathOfDescriptor(const Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.get());
}

bool IsAbsent(int error) {
  return error == ENOENT || error == ENOTDIR || error == ELOOP || error == ENXIO;
}

void FailOnFile(std::string_view verb, std::string_view path, int error) {
  Code code = Code::kIo;
  std::string_view advice = "check the disk and try again";
  if (error == EACCES || error == EPERM || error == EROFS) {
    code = Code::kDenied;
    advice = "check its permissions and those of its folder";
  } else if (error == ENOSPC || error == EDQUOT || error == EFBIG) {
    code = Code::kFull;
    advice = "make room and try again";
  } else if (error == EMFILE || error == ENFILE || error == ENOMEM) {
    code = Code::kBusy;
    advice = "raise the limits on open files and memory, and try again";
  } else if (error == ELOOP || error == ENOTDIR) {
    advice = "its path must lead through folders, not symlinks or files";
  } else if (error == ENAMETOOLONG) {
    advice = "choose a shorter name";
  } else if (error == ENOENT || error == EEXIST) {
    advice = "check the path and try again";
  }
  Fail(code, "cannot {} '{}': {}; {}", verb, path.empty() ? "." : path,
       std::generic_category().message(error), advice);
}

bool IsRemote(const Descriptor& file) {
  constexpr uint32_t kGfs2 = 0x01161970;
  constexpr uint32_t kGpfs = 0x47504653;
  constexpr uint32_t kLustre = 0x0bd00bd0;
  constexpr uint32_t kVirtualBox = 0x786f4256;
  constexpr auto kRemote = std::to_array<uint32_t>(
      {NFS_SUPER_MAGIC, SMB_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, FUSE_SUPER_MAGIC,
       V9FS_MAGIC, CEPH_SUPER_MAGIC, AFS_SUPER_MAGIC, AFS_FS_MAGIC, CODA_SUPER_MAGIC,
       OCFS2_SUPER_MAGIC, kGfs2, kGpfs, kLustre, kVirtualBox});
  struct statfs system {};
  return fstatfs(file.get(), &system) != 0 ||
         std::ranges::find(kRemote, static_cast<uint32_t>(system.f_type)) != kRemote.end();
}

Writers FindWriters(const Descriptor& root, const std::string& path) {
  const NoFork no_fork;
  const Descriptor file = OpenBeneath(root, path, O_RDONLY);
  if (!file) return IsAbsent(file.error()) ? Writers::kNone : Writers::kUnknown;
  // A read lease is granted only on a file without writers. One that arrives while we hold it has
  // the kernel signal us: by default with SIGIO, which kills, whereas SIGURG is ignored.
  if (fcntl(file.get(), F_SETSIG, SIGURG) != 0) return Writers::kUnknown;
  if (fcntl(file.get(), F_SETLEASE, F_RDLCK) == 0) {
    // Not left to close: a child on its way to exec would keep the lease, and editors waiting.
    fcntl(file.get(), F_SETLEASE, F_UNLCK);
    return Writers::kNone;
  }
  // NFS and SMB give the same refusal whenever their server has not delegated the file.
  if (errno == EAGAIN) return IsRemote(file) ? Writers::kUnknown : Writers::kSome;
  struct stat status {};
  const bool special = fstat(file.get(), &status) == 0 && !S_ISREG(status.st_mode);
  return special ? Writers::kNone : Writers::kUnknown;
}

}  // namespace datanotes
