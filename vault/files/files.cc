#include "vault/files/files.h"

#include <iterator>

#include "vault/path.h"

namespace datanotes {

std::optional<std::vector<FolderEntry>> Files::List(const std::string& folder) {
  std::vector<FolderEntry> entries;
  const bool found = ListInParts(folder, [&](std::vector<FolderEntry> part) {
    entries.insert(entries.end(), std::move_iterator(part.begin()), std::move_iterator(part.end()));
  });
  if (!found) return std::nullopt;
  return entries;
}

FolderEntry StatPath(Files& files, const std::string& path) {
  FolderEntry entry{.name = std::string(FileNameOf(path))};
  files.Stat(std::string(FolderOf(path)), {&entry, 1});
  return entry;
}

}  // namespace datanotes
