#include "journal/capture/metastore_file.h"

#include <filesystem>
#include <vector>

#include "vault/error.h"
#include "vault/limits.h"
#include "vault/path.h"

namespace datanotes {
namespace {

constexpr std::string_view kDatabaseFolder = "datanotes";

void AddIfMetastore(Files& files, std::string_view folder, std::vector<std::string>& found) {
  std::string path = JoinPath(folder, kMetastoreName);
  const FileType type = StatPath(files, path).type;
  if (type == FileType::kSymlink) {
    Fail(Code::kInvalid, "{}:1: the metastore is a symlink; put the file itself there", path);
  }
  if (type == FileType::kFile) found.push_back(std::move(path));
}

}  // namespace

std::optional<MetastoreFile> ReadMetastoreFile(Files& files) {
  std::vector<std::string> found;
  AddIfMetastore(files, kDatabaseFolder, found);
  AddIfMetastore(files, "", found);
  if (found.empty()) {
    for (const FolderEntry& entry : files.List("").value_or(std::vector<FolderEntry>())) {
      if (entry.type != FileType::kFolder || entry.name.starts_with('.')) continue;
      try {
        AddIfMetastore(files, entry.name, found);
      } catch (const Error& error) {
        if (error.code() != Code::kDenied) throw;  // The sweep reports a closed folder.
      }
    }
  }
  if (found.size() > 1) {
    Fail(Code::kInvalid, "the vault has two metastores, {} and {}; keep one, or open its folder",
         found[0], found[1]);
  }
  auto contents = found.empty() ? std::nullopt : files.Read(found.front(), kMaxMetastoreBytes);
  if (!contents) return std::nullopt;
  return MetastoreFile{std::move(found.front()), *std::move(contents)};
}

std::optional<std::string> FindVaultAbove(const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code unreachable;
  for (fs::path at = folder;; at = at.parent_path()) {
    if (fs::exists(at / kDatabaseFolder / kMetastoreName, unreachable)) return at;
    if (at.filename() != kDatabaseFolder && fs::exists(at / kMetastoreName, unreachable)) return at;
    if (at == at.parent_path()) return std::nullopt;
  }
}

}  // namespace datanotes
