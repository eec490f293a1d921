#include "vtab/host/publication.h"

#include <algorithm>
#include <array>
#include <set>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "base/path.h"
#include "journal/capture/metastore_file.h"
#include "journal/home/home.h"
#include "journal/home/home_owner.h"
#include "platform/env.h"

namespace datanotes {
namespace {

constexpr std::array<std::pair<std::string_view, Share>, 3> kShareNames{
    {{"bodies", Share::kBodies}, {"history", Share::kHistory}, {"notes", Share::kNotes}}};

// "" if nothing is there.
std::string RealPathOf(const std::string& path) {
  std::error_code missing;
  return path.empty() ? "" : env().RealPath(path, missing);
}

bool IsFileAt(const std::string& folder, const std::string& path) {
  return env().Stat(JoinPath(folder, path)).type == FileType::kFile;
}

// The real path of the folder below `at` whose names have these keys; "" if there is none.
std::string Descend(std::string at, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    std::vector<FolderEntry> entries;
    try {
      entries = env().OpenFiles(at)->List("").value_or(entries);
    } catch (const Error& error) {
      if (error.code() == Code::kInterrupted) throw;
    }
    const auto found = std::ranges::find_if(
        entries, [&](const FolderEntry& each) { return PathKey(each.name) == key; });
    if (found == entries.end()) return "";
    at = JoinPath(at, found->name);
  }
  return RealPathOf(at);
}

// A file of 0.1.0 does not say whether it lay in its vault. It may have come with a copy of `root`
// if that has a file in its place, or the same metastore as the vault around it.
bool MayBeInCopy(const std::string& file, const std::string& root) {
  for (std::string_view at = file; at != FolderAbove(at);) {
    at = FolderAbove(at);
    if (at == root) return false;
    if (IsFileAt(root, RelativePath(file, at))) return true;
  }
  const auto metastore_of = [](const std::string& vault) {
    const auto found = ReadMetastoreFile(*env().OpenFiles(vault));
    return found ? found->contents.bytes : "";
  };
  const auto around = FindVaultAbove(std::string(FolderAbove(file)));
  return around && metastore_of(*around) == metastore_of(root);
}

}  // namespace

Share ShareNamed(std::string_view name) {
  for (const auto& [known, share] : kShareNames) {
    if (known == name) return share;
  }
  Fail(Code::kInvalid, "'{}' cannot be shared; give any of bodies, history and notes", name);
}

Publication Publication::Parse(const std::string& text) {
  if (!text.starts_with('{')) return {.vault_key = PathKey(text), .path = text};
  const Json json = ParseJson(text, "a published table's second argument");
  Publication publication{.vault_key = json.value("vault", ""),
                          .top = json.value("top", ""),
                          .down = json.value("down", std::vector<std::string>()),
                          .metastore = json.value("metastore", ""),
                          .grant = {.tables = json.value("tables", std::set<std::string>())}};
  for (const std::string& name : json.value("share", std::vector<std::string>())) {
    publication.grant.shares = publication.grant.shares | ShareNamed(name);
  }
  return publication;
}

Publication Publication::Of(const std::string& root, const std::string& metastore,
                            const std::string& file) {
  Publication publication{.vault_key = PathKey(root), .top = ".", .metastore = metastore};
  std::error_code missing;  // SQLite may not have made the file yet.
  const std::string way = RelativePath(root, FolderAbove(env().RealPathSoFar(file, missing)));
  for (const std::string_view name : NamesOfPath(way)) {
    if (name == "..") {
      publication.top += "/..";
    } else if (name != ".") {
      publication.down.push_back(PathKey(std::string(name)));
    }
  }
  return publication;
}

std::string Publication::Text() const {
  Json json = {{"vault", vault_key}, {"top", top}, {"down", down}, {"metastore", metastore}};
  for (const auto& [name, share] : kShareNames) {
    if (grant.Has(share)) json["share"].push_back(name);
  }
  if (grant.tables && !grant.tables->empty()) json["tables"] = *grant.tables;
  return Dump(json);
}

std::optional<std::string> Publication::FindVault(const std::string& file, const std::string& named,
                                                  const std::string& around) const {
  const auto if_published = [&](const std::string& folder) {
    const std::string root = RealPathOf(folder);
    return PathKey(root) == vault_key ? std::optional(root) : std::nullopt;
  };
  std::optional<std::string> given = if_published(named);
  if (!given) given = if_published(around);
  std::error_code missing;
  const std::string real = env().RealPathSoFar(file, missing);
  if (!path.empty()) {
    if (given) return given;
    const auto root = if_published(path);
    return root && MayBeInCopy(real, *root) ? std::nullopt : root;
  }
  std::optional<std::string> original = given;
  if (!original && !down.empty()) original = if_published(RecallVault(vault_key).value_or(""));
  if (original) {  // If nothing has moved, no folder need be listed.
    const Publication now = Of(*original, metastore, real);
    if (now.top == top && now.down == down) return original;
  }
  std::string root = Descend(JoinPath(FolderAbove(real), top), down);
  if (root.empty()) return around.empty() ? original : given;
  if (IsFileAt(root, metastore) || if_published(root) || FindVaultAbove(root) == root) return root;
  return given;  // A copy that has lost its metastore must not lead back to the original.
}

}  // namespace datanotes
