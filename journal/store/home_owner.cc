#include "journal/store/home_owner.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <filesystem>
#include <iomanip>
#include <locale>
#include <sstream>
#include <system_error>

#include "vault/error.h"
#include "vault/files/files.h"
#include "vault/limits.h"
#include "vault/text.h"

namespace datanotes {
namespace {

// Whether a metastore under `root` names `id`. It need not parse: a broken vault keeps its home.
bool MetastoreNames(const std::string& root, const std::string& id) {
  if (id.empty()) return false;
  try {
    const auto files = OpenDisk(root);
    for (const char* path : {"datanotes/metastore.yaml", "metastore.yaml"}) {
      const auto metastore = files->Read(path, kMaxMetastoreBytes);
      if (metastore && metastore->bytes.find(id) != std::string::npos) return true;
    }
    return false;
  } catch (const Error&) {
    // A folder that we may not look into may well hold the vault still.
    std::error_code error;
    return std::filesystem::is_directory(root, error) || error == std::errc::permission_denied;
  }
}

bool SameInode(const HomeOwner& a, const HomeOwner& b) {
  return a.inode == b.inode && a.birth == b.birth;
}

}  // namespace

HomeOwner DescribeVault(const std::string& root, const std::string& vault_id) {
  HomeOwner vault{.path = root, .id = vault_id};
  struct statx status {};
  if (statx(AT_FDCWD, root.c_str(), 0, STATX_INO | STATX_BTIME, &status) != 0) return vault;
  vault.device = makedev(status.stx_dev_major, status.stx_dev_minor);
  vault.inode = status.stx_ino;
  if ((status.stx_mask & STATX_BTIME) != 0) {
    vault.birth = status.stx_btime.tv_sec * 1'000'000'000 + status.stx_btime.tv_nsec;
  }
  return vault;
}

Kinship KinshipOf(const HomeOwner& vault, const HomeOwner& owner) {
  const bool same_path = vault.path == owner.path;
  const bool same_id =
      vault.id.empty() ? MetastoreNames(vault.path, owner.id) : vault.id == owner.id;
  // Without a birth time an inode proves little, so the id or the path must bear it out.
  const bool other_id = !same_id && !vault.id.empty() && !owner.id.empty();
  const bool same_inode =
      SameInode(vault, owner) && (vault.birth != 0 || same_id || (same_path && !other_id));
  // A device may get another number when it is mounted again.
  if (same_inode && (vault.device == owner.device || same_path)) return Kinship::kSameFolder;
  if (same_id && same_path) return Kinship::kReplaced;
  if (same_id) return MetastoreNames(owner.path, owner.id) ? Kinship::kNone : Kinship::kMoved;
  // A file system's snapshot has the inodes of its original.
  const bool moved = same_inode && !SameInode(DescribeVault(owner.path, ""), owner);
  return moved ? Kinship::kMoved : Kinship::kNone;
}

std::string PathKey(const std::string& path) { return fmt::format("path-{:016x}", Digest(path)); }

std::vector<std::string> IndexKeys(const HomeOwner& vault) {
  std::vector<std::string> keys{fmt::format("folder-{}-{}", vault.inode, vault.birth),
                                PathKey(vault.path)};
  if (!vault.id.empty()) keys.push_back(fmt::format("id-{:016x}", Digest(vault.id)));
  return keys;
}

// Not JSON, since a path need not be UTF-8.
std::string EncodeOwner(const HomeOwner& owner) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::quoted(owner.path) << '\n' << std::quoted(owner.id) << '\n';
  text << owner.device << ' ' << owner.inode << ' ' << owner.birth << '\n';
  return text.str();
}

std::optional<HomeOwner> DecodeOwner(const std::string& text) {
  std::istringstream fields(text);
  fields.imbue(std::locale::classic());
  HomeOwner owner;
  fields >> std::quoted(owner.path) >> std::quoted(owner.id);
  fields >> owner.device >> owner.inode >> owner.birth;
  return fields ? std::optional(owner) : std::nullopt;
}

}  // namespace datanotes
