#include "platform/linux/disk_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <utility>

#include "base/path.h"

namespace datanotes {
namespace {

class DiskFolder final : public OpenedFolder {
 public:
  DiskFolder(Descriptor opened, std::string path)
      : opened_(std::move(opened)), path_(std::move(path)) {}

  std::optional<std::vector<FolderEntry>> ListMore() override {
    alignas(dirent64) std::array<char, size_t{16} << 10> records;  // NOLINT(*-member-init)
    const ssize_t size =
        TEMP_FAILURE_RETRY(getdents64(opened_.get(), records.data(), records.size()));
    if (size < 0 && errno != ENOENT) FailOnFile("list", path_, errno);
    if (size <= 0) return std::nullopt;
    return Decode({records.data(), static_cast<size_t>(size)});
  }

  void Stat(std::span<FolderEntry> entries) override {
    for (FolderEntry& entry : entries) StatEntry(opened_, path_, entry);
  }

  std::unique_ptr<OpenedFolder> Enter(const std::string& name) override {
    return OpenDiskFolder(opened_, name, JoinPath(path_, name));
  }

  const std::string& path() const override { return path_; }
  const Descriptor& descriptor() const override { return opened_; }

 private:
  std::vector<FolderEntry> Decode(std::span<const char> records) const {
    constexpr size_t kUsualRecord = 32;
    std::vector<FolderEntry> entries;
    entries.reserve(records.size() / kUsualRecord);
    for (size_t at = 0; at < records.size();) {
      const auto* record = reinterpret_cast<const dirent64*>(&records[at]);
      const std::string_view name = &records[at + offsetof(dirent64, d_name)];
      at += record->d_reclen;
      if (name == "." || name == "..") continue;
      entries.push_back({.name = std::string(name), .type = TypeOfMode(DTTOIF(record->d_type))});
      if (record->d_type == DT_UNKNOWN) StatEntry(opened_, path_, entries.back());
      if (entries.back().type == FileType::kMissing) entries.pop_back();
    }
    return entries;
  }

  Descriptor opened_;
  std::string path_;
};

}  // namespace

FileType TypeOfMode(mode_t mode) {
  if (S_ISREG(mode)) return FileType::kFile;
  if (S_ISDIR(mode)) return FileType::kFolder;
  return S_ISLNK(mode) ? FileType::kSymlink : FileType::kOther;
}

Stamp StampOfStatus(const struct stat& status) {
  return {.size = status.st_size,
          .modified = NanosecondsOf(status.st_mtim),
          .changed = NanosecondsOf(status.st_ctim),
          .inode = status.st_ino};
}

void StatEntry(const Descriptor& opened, const std::string& folder, FolderEntry& entry) {
  struct statx status {};
  // A network or FUSE file system would answer from what it learned seconds ago.
  const int flags = AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | AT_STATX_FORCE_SYNC |
                    (entry.name.empty() ? AT_EMPTY_PATH : 0);
  const bool found =
      opened && statx(opened.get(), entry.name.c_str(), flags, STATX_BASIC_STATS, &status) == 0;
  const int error = opened ? errno : opened.error();
  if (!found && !IsAbsent(error)) FailOnFile("look at", JoinPath(folder, entry.name), error);
  entry.type = found ? TypeOfMode(status.stx_mode) : FileType::kMissing;
  entry.stamp = {.size = static_cast<int64_t>(status.stx_size),
                 .modified = NanosecondsOf(status.stx_mtime),
                 .changed = NanosecondsOf(status.stx_ctime),
                 .inode = status.stx_ino};
  entry.linked = status.stx_nlink > 1;
}

std::unique_ptr<OpenedFolder> OpenDiskFolder(const Descriptor& parent, const std::string& below,
                                             std::string path) {
  Descriptor opened = OpenBeneath(parent, below, O_RDONLY | O_DIRECTORY);
  if (opened) return std::make_unique<DiskFolder>(std::move(opened), std::move(path));
  if (!IsAbsent(opened.error())) FailOnFile("list", path, opened.error());
  return nullptr;
}

}  // namespace datanotes
