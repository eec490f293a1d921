#include "platform/files.h"

#include <algorithm>
#include <iterator>

#include "base/path.h"
#include "platform/linux/rename.h"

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

void MendExchange(Files& files, const std::string& staged, const std::string& path) {
  const std::string spare = staged + kSpareSuffix;
  if (files.Move(spare, staged) || files.Move(spare, path)) return;
  files.Remove(spare);  // Both names are taken, so a save has replaced it, or it is a link.
}

}  // namespace datanotes
