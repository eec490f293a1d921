// Files on a real Linux file system.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "platform/env.h"
#include "platform/files.h"
#include "platform/fork.h"
#include "platform/linux/attributes.h"
#include "platform/linux/descriptor.h"
#include "platform/linux/disk_folder.h"
#include "platform/linux/rename.h"

namespace datanotes {
namespace {

// Reads to the end, which is at `size` unless the file is changing.
std::string ReadToEnd(const Descriptor& file, const std::string& path, size_t size, size_t limit) {
  std::string bytes;
  for (size_t done = 0, room = size + 1;;) {
    if (std::max(size, done) > limit) {
      Fail(Code::kTooBig, "'{}' is larger than {} MB; split it up", path, limit >> 20);
    }
    if (done == room) room *= 2;
    bytes.resize(room);
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), &bytes[done], room - done));
    if (count < 0) FailOnFile("read", path, errno);
    done += count;
    if (count == 0 || done == size) {
      bytes.resize(done);
      return bytes;
    }
  }
}

// Writing past this limit would raise SIGXFSZ, which kills the host.
void RequireSizeAllowed(const std::string& path, size_t size) {
  rlimit most{};
  if (getrlimit(RLIMIT_FSIZE, &most) == 0 && size > most.rlim_cur) FailOnFile("write", path, EFBIG);
}

void WriteFromStart(const Descriptor& file, const std::string& path, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(file.get(), &bytes[done], bytes.size() - done, done));
    if (count < 0) FailOnFile("write", path, errno);
    done += count;
  }
}

// A network file system may report a failed write only here.
void CloseWritten(Descriptor& file, const std::string& path) {
  if (close(file.Release()) != 0 && errno != EINTR) FailOnFile("write", path, errno);
}

// Is granted only on a file that nobody else has open, and makes whoever opens it next wait. The
// signal, and why it is not left to close, are as in FindWriters.
class WriteLease {
 public:
  explicit WriteLease(const Descriptor& file)
      : file_(file),
        held_(fcntl(file.get(), F_SETSIG, SIGURG) == 0 &&
              fcntl(file.get(), F_SETLEASE, F_WRLCK) == 0),
        in_use_(!held_ && errno == EAGAIN && !IsRemote(file)) {}
  WriteLease(const WriteLease&) = delete;
  WriteLease& operator=(const WriteLease&) = delete;
  ~WriteLease() {
    if (held_) fcntl(file_.get(), F_SETLEASE, F_UNLCK);
  }

  // False also where the system does not tell.
  bool in_use() const { return in_use_; }

 private:
  const Descriptor& file_;
  bool held_;
  bool in_use_;
};

Overwritten OverwriteOpened(const Descriptor& file, const std::string& path, uint64_t expected,
                            std::string_view bytes, bool even_if_shared) {
  const WriteLease lease(file);
  struct stat status {};
  if (fstat(file.get(), &status) != 0) FailOnFile("read", path, errno);
  const auto size = static_cast<size_t>(status.st_size);
  if (!S_ISREG(status.st_mode) || size > kMaxNoteBytes) return Overwritten::kChanged;
  if (!even_if_shared && status.st_nlink > 1) return Overwritten::kDeclined;
  if (!even_if_shared && lease.in_use()) return Overwritten::kInUse;
  if (Digest(ReadToEnd(file, path, size, kMaxNoteBytes)) != expected) return Overwritten::kChanged;
  WriteFromStart(file, path, bytes);
  if (bytes.size() < size && TEMP_FAILURE_RETRY(ftruncate(file.get(), std::ssize(bytes))) != 0) {
    FailOnFile("write", path, errno);
  }
  return Overwritten::kDone;
}

class Disk final : public Files {
 public:
  explicit Disk(const std::string& root)
      : opened_at_(root), root_(open(root.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
    if (!root_) FailOnFile("open", root, root_.error());
  }

  std::string Root() override {
    if (IsAt(opened_at_)) return opened_at_;
    std::error_code error;
    std::string moved_to = std::filesystem::read_symlink(PathOfDescriptor(root_), error);
    if (IsAt(moved_to)) return moved_to;
    Fail(Code::kInvalid,
         "the vault '{}' has been deleted or replaced; call datanotes_open with its path",
         opened_at_);
  }

  std::unique_ptr<OpenedFolder> OpenFolder(const std::string& folder) override {
    return OpenDiskFolder(root_, folder, folder);
  }

  void Stat(const std::string& folder, std::span<FolderEntry> entries) override {
    const Descriptor opened = OpenBeneath(root_, folder, O_PATH | O_DIRECTORY);
    for (FolderEntry& entry : entries) StatEntry(opened, folder, entry);
  }

  std::optional<FileContents> Read(const std::string& path, size_t limit) override {
    const NoFork no_fork;
    // A new time of access would have the kernel write back each inode. Only the owner may decline.
    Descriptor file = OpenBeneath(root_, path, O_RDONLY | O_NOATIME);
    if (!file) file = OpenIfThere("read", path, O_RDONLY);
    if (!file) return std::nullopt;
    struct stat status {};
    if (fstat(file.get(), &status) != 0) FailOnFile("read", path, errno);
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    return FileContents{.bytes = ReadToEnd(file, path, status.st_size, limit),
                        .stamp = StampOfStatus(status),
                        .linked = status.st_nlink > 1};
  }

  std::optional<int64_t> Birth(const std::string& path) override {
    const Descriptor file = OpenIfThere("look at", path, O_PATH);
    if (!file) return std::nullopt;
    struct statx status {};
    if (statx(file.get(), "", AT_EMPTY_PATH, STATX_BTIME | STATX_MTIME, &status) != 0) {
      FailOnFile("look at", path, errno);
    }
    return NanosecondsOf((status.stx_mask & STATX_BTIME) != 0 ? status.stx_btime
                                                              : status.stx_mtime);
  }

  bool HasWriter(const std::string& path) override {
    return FindWriters(root_, path) == Writers::kSome;
  }

  bool HasWriterMidway(const std::string& path) override {
    const NoFork no_fork;
    return HasWriter(path) && HasPlacedWriter(OpenBeneath(root_, path, O_PATH));
  }

  bool IsWriteProtected(const std::string& path) override {
    const int error = InParent(path.empty() ? "." : path, [](int in, const char* name) {
      return faccessat(in, name, W_OK, AT_EACCESS);
    });
    // Not EPERM, with which some sandboxes refuse the question itself.
    return error == EACCES;
  }

  void WriteNew(const std::string& path, std::string_view bytes, const std::string& like) override {
    RequireSizeAllowed(path, bytes.size());
    const NoFork no_fork;
    const Descriptor model = like.empty() ? Descriptor(-1) : OpenIfThere("read", like, O_RDONLY);
    const mode_t mode = model ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    Descriptor file = OpenBeneath(root_, path, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (!file) FailOnFile("write", path, file.error());
    WriteFromStart(file, path, bytes);
    if (const int error = model ? CopyAttributes(model, file) : 0) FailOnFile("write", path, error);
    CloseWritten(file, path);
  }

  Overwritten Overwrite(const std::string& path, uint64_t expected, std::string_view bytes,
                        bool even_if_shared) override {
    RequireSizeAllowed(path, bytes.size());
    const NoFork no_fork;
    Descriptor file = OpenBeneath(root_, path, O_RDWR);
    const int error = file.error();
    if (error == EWOULDBLOCK) return Overwritten::kInUse;  // Another has a lease.
    if (IsAbsent(error) || error == EACCES || error == EPERM || error == EISDIR) {
      return Overwritten::kDeclined;
    }
    if (!file) FailOnFile("write", path, error);
    const Overwritten outcome = OverwriteOpened(file, path, expected, bytes, even_if_shared);
    CloseWritten(file, path);
    return outcome;
  }

  void CopyPermissions(const std::string& from, const std::string& to) override {
    const auto mode = [](const Descriptor& file) -> std::optional<mode_t> {
      struct stat status {};
      if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
      return status.st_mode & ALLPERMS;
    };
    const NoFork no_fork;
    const Descriptor file = OpenBeneath(root_, to, O_PATH);
    const auto present = mode(file);
    const auto wanted = mode(OpenBeneath(root_, from, O_PATH));
    if (present && wanted && present != wanted) chmod(PathOfDescriptor(file).c_str(), *wanted);
  }

  bool Move(const std::string& from, const std::string& to) override {
    const int error = Rename(RenameNoReplace, from, to);
    if (error == 0) return true;
    if (error == EEXIST) return false;
    if (IsAbsent(error) && StatPath(*this, from).type == FileType::kMissing) return false;
    FailOnFile(fmt::format("move '{}' to", from), to, error);
  }

  bool Exchange(const std::string& staged, const std::string& path) override {
    const int error = Rename(RenameExchange, staged, path);
    if (error != 0 && !IsAbsent(error)) FailOnFile("replace", path, error);
    return error == 0;
  }

  void Remove(const std::string& path) override {
    const int error =
        InParent(path, [](int in, const char* name) { return unlinkat(in, name, 0); });
    // A read-only file system refuses even to remove what is not there.
    if (error != 0 && StatPath(*this, path).type != FileType::kMissing)
      FailOnFile("remove", path, error);
  }

  bool MakeFolder(const std::string& folder) override {
    const int error =
        InParent(folder, [](int in, const char* name) { return mkdirat(in, name, ACCESSPERMS); });
    if (error == 0) return true;
    if (StatPath(*this, folder).type == FileType::kFolder) return false;
    FailOnFile("make the folder", folder, error == EEXIST ? ENOTDIR : error);
  }

  void RemoveEmptyFolder(const std::string& folder) override {
    const int error =
        InParent(folder, [](int in, const char* name) { return unlinkat(in, name, AT_REMOVEDIR); });
    if (error == 0 || error == ENOTEMPTY || error == EEXIST) return;
    if (StatPath(*this, folder).type == FileType::kFolder)
      FailOnFile("remove the folder", folder, error);
  }

  void Sync(std::span<const std::string> paths) override {
    // One syncfs beats many fsyncs, but it also waits for what other programs have written.
    constexpr size_t kMostSyncedSingly = 64;
    if (paths.size() > kMostSyncedSingly && SyncFileSystem(paths)) return;
    for (const std::string& path : paths) {
      const NoFork no_fork;
      const Descriptor file = OpenIfThere("sync", path, O_RDONLY);
      // EINVAL: some file systems have nothing to sync for a folder.
      if (file && TEMP_FAILURE_RETRY(fsync(file.get())) != 0 && errno != EINVAL) {
        FailOnFile("sync", path, errno);
      }
    }
  }

 private:
  bool IsAt(const std::string& path) const {
    struct stat own {};
    struct stat there {};
    return fstat(root_.get(), &own) == 0 && stat(path.c_str(), &there) == 0 &&
           own.st_dev == there.st_dev && own.st_ino == there.st_ino;
  }

  Descriptor OpenIfThere(std::string_view verb, const std::string& path, int flags) const {
    Descriptor file = OpenBeneath(root_, path, flags);
    if (!file && !IsAbsent(file.error())) FailOnFile(verb, path, file.error());
    return file;
  }

  Descriptor OpenParent(const std::string& path) const {
    return OpenBeneath(root_, std::string(FolderOf(path)), O_PATH | O_DIRECTORY);
  }

  // The errno of `call` on the last name of `path`, or 0.
  int InParent(const std::string& path, int (*call)(int, const char*)) const {
    const Descriptor parent = OpenParent(path);
    if (!parent) return parent.error();
    return call(parent.get(), std::string(FileNameOf(path)).c_str()) == 0 ? 0 : errno;
  }

  int Rename(int (*rename)(const Place&, const Place&), const std::string& from,
             const std::string& to) const {
    const Descriptor source = OpenParent(from);
    if (!source) return source.error();
    const bool crosses = FolderOf(from) != FolderOf(to);
    const Descriptor other = crosses ? OpenParent(to) : Descriptor(-1);
    const Descriptor& target = crosses ? other : source;
    if (!target) return target.error();
    return rename({.folder = source.get(), .name = std::string(FileNameOf(from))},
                  {.folder = target.get(), .name = std::string(FileNameOf(to))});
  }

  // False, and nothing done, unless all of `paths` lie on the vault's own, local file system.
  bool SyncFileSystem(std::span<const std::string> paths) const {
    const Descriptor vault = OpenBeneath(root_, "", O_RDONLY);
    struct stat own {};
    if (!vault || IsRemote(vault) || fstat(vault.get(), &own) != 0) return false;
    std::set<std::string_view> folders;
    for (const std::string& path : paths) {
      if (!folders.insert(FolderOf(path)).second) continue;
      const Descriptor parent = OpenParent(path);
      struct stat status {};
      if (parent && fstat(parent.get(), &status) == 0 && status.st_dev != own.st_dev) return false;
    }
    if (syncfs(vault.get()) != 0) FailOnFile("sync", paths.front(), errno);
    return true;
  }

  std::string opened_at_;
  Descriptor root_;
};

}  // namespace

std::unique_ptr<Files> Env::OpenFiles(const std::string& root) {
  return std::make_unique<Disk>(root);
}

}  // namespace datanotes
