#include "vault/schema/metastore_paths.h"

#include <utility>

#include "base/error.h"
#include "base/path.h"

namespace datanotes {
namespace {

void AddIfMetastore(Files& files, std::string_view folder, std::vector<std::string>& found) {
  std::string path = JoinPath(folder, kMetastoreName);
  const FileType type = StatPath(files, path).type;
  if (type == FileType::kSymlink) {
    Fail(Code::kInvalid, "{}:1: the metastore is a symlink; put the file itself there", path);
  }
  if (type == FileType::kFile) found.push_back(std::move(path));
}

}  // namespace

std::vector<std::string> FindMetastores(Files& files, MetastorePlaces places) {
  std::vector<std::string> found;
  AddIfMetastore(files, FolderOf(kFirstMetastorePath), found);
  AddIfMetastore(files, "", found);
  if (!found.empty() || places == MetastorePlaces::kUsual) return found;
  for (const FolderEntry& entry : files.List("").value_or(std::vector<FolderEntry>())) {
    if (entry.type != FileType::kFolder || IsForeignName(entry.name)) continue;
    try {
      AddIfMetastore(files, entry.name, found);
    } catch (const Error& error) {
      if (error.code() != Code::kDenied) throw;  // The sweep reports a closed folder.
    }
  }
  return found;
}

}  // namespace datanotes
