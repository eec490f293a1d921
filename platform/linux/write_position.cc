#include <fcntl.h>
#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <vector>

#include "platform/linux/descriptor.h"

namespace datanotes {
namespace {

// As many as can be listed, since a process may end at any moment.
std::vector<std::filesystem::path> EntriesOfProc(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end;
       at.increment(error)) {
    entries.push_back(at->path());
  }
  return entries;
}

bool DescribesPlacedWriter(const std::filesystem::path& fdinfo) {
  std::string label;
  int64_t position = 0;
  int flags = 0;
  std::ifstream(fdinfo) >> label >> position >> label >> std::oct >> flags;
  return position > 0 && (flags & O_ACCMODE) != O_RDONLY && (flags & O_APPEND) == 0;
}

}  // namespace

bool HasPlacedWriter(const Descriptor& file) {
  struct stat own {};
  if (fstat(file.get(), &own) != 0) return false;
  std::error_code error;
  const auto name = std::filesystem::read_symlink(PathOfDescriptor(file), error).filename();
  for (const auto& process : EntriesOfProc("/proc")) {
    for (const auto& link : EntriesOfProc(process / "fd")) {
      // The name comes first, since a stat of another's file could hang on a dead server.
      struct stat other {};
      if (std::filesystem::read_symlink(link, error).filename() == name &&
          stat(link.c_str(), &other) == 0 && other.st_dev == own.st_dev &&
          other.st_ino == own.st_ino &&
          DescribesPlacedWriter(process / "fdinfo" / link.filename())) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace datanotes
