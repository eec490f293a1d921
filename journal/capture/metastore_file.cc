#include "journal/capture/metastore_file.h"

#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "journal/home/home.h"
#include "platform/env.h"

namespace datanotes {
namespace {

bool IsObsidianVault(const std::string& folder) {
  return env().Stat(JoinPath(folder, ".obsidian")).type == FileType::kFolder;
}

// Whether we or Obsidian have opened `folder` as a vault.
bool IsKnownVault(const std::string& folder) { return IsObsidianVault(folder) || HasHome(folder); }

std::vector<std::string> MetastoresOf(const std::string& folder, bool known) {
  try {
    return FindMetastores(*env().OpenFiles(folder),
                          known ? MetastorePlaces::kAll : MetastorePlaces::kUsual);
  } catch (const Error& error) {
    if (error.code() == Code::kDenied) return {};
    throw;
  }
}

}  // namespace

std::optional<MetastoreFile> ReadMetastoreFile(Files& files) {
  std::vector<std::string> found = FindMetastores(files);
  if (found.size() > 1) {
    Fail(Code::kInvalid, "the vault has two metastores, {} and {}; keep one, or open its folder",
         found[0], found[1]);
  }
  auto contents = found.empty() ? std::nullopt : files.Read(found.front(), kMaxMetastoreBytes);
  if (!contents) return std::nullopt;
  return MetastoreFile{std::move(found.front()), *std::move(contents)};
}

std::optional<std::string> FindVaultAbove(const std::string& folder) {
  if (folder.empty()) return std::nullopt;
  for (std::string at = folder;; at = std::string(FolderAbove(at))) {
    const std::string above(FolderAbove(at));
    const bool known = IsKnownVault(at);
    if (!MetastoresOf(at, known).empty()) {
      const std::vector<std::string> this_one{JoinPath(FileNameOf(at), kMetastoreName)};
      return MetastoresOf(above, !known && IsKnownVault(above)) == this_one ? above : at;
    }
    if (at == above) return std::nullopt;
  }
}

std::optional<std::string> FindObsidianVaultAbove(const std::string& folder) {
  if (folder.empty()) return std::nullopt;
  for (std::string at = folder;; at = std::string(FolderAbove(at))) {
    if (IsObsidianVault(at)) return at;
    if (at == FolderAbove(at)) return std::nullopt;
  }
}

}  // namespace datanotes
