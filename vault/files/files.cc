#include "vault/files/files.h"

#include <algorithm>
#include <iterator>

#include "vault/path.h"

namespace datanotes {

std::optional<std::vector<FolderEntry>> Files::List(const std::string& folder) {
  const std::unique_ptr<OpenedFolder> opened = OpenFolder(folder);
  if (!opened) return std::nullopt;
  std::vector<FolderEntry> entries;
  while (auto part = opened->ListMore()) {
    std::move(part->begin(), part->end(), std::back_inserter(entries));
  }
  return entries;
}

FolderEntry StatPath(Files& files, const std::string& path) {
  FolderEntry entry{.name = std::string(FileNameOf(path))};
  files.Stat(std::string(FolderOf(path)), {&entry, 1});
  return entry;
}

}  // namespace datanotes
