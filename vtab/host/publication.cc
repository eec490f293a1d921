#include "vtab/host/publication.h"

#include <algorithm>
#include <array>
#include <set>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "journal/capture/metastore_file.h"
#include "journal/home/home.h"
#include "journal/home/home_owner.h"

namespace datanotes {
namespace {

constexpr std::array<std::pair<std::string_view, Share>, 3> kShareNames{
    {{"bodies", Share::kBodies}, {"history", Share::kHistory}, {"notes", Share::kNotes}}};

namespace fs = std::filesystem;

std::optional<fs::path> Descend(fs::path at, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    std::error_code missing;
    const auto found = std::find_if(fs::directory_iterator(at, missing), {}, [&](const auto& each) {
      return PathKey(each.path().filename()) == key;
    });
    if (found == fs::directory_iterator()) return std::nullopt;
    at = found->path();
  }
  return at;
}

// A file of 0.1.0 does not say whether it lay in its vault. It may have come with a copy of `root`
// if that has a file in its place, or the same metastore as the vault around it.
bool MayBeInCopy(const fs::path& file, const fs::path& root) {
  std::error_code missing;
  for (fs::path at = file; at.has_relative_path();) {
    at = at.parent_path();
    if (at == root) return false;
    if (is_regular_file(root / file.lexically_relative(at), missing)) return true;
  }
  const auto metastore_of = [](const std::string& vault) {
    const auto found = ReadMetastoreFile(*OpenDisk(vault));
    return found ? found->contents.bytes : "";
  };
  const auto around = FindVaultAbove(file.parent_path());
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
                            const std::filesystem::path& file) {
  Publication publication{.vault_key = PathKey(root), .top = ".", .metastore = metastore};
  for (const auto& name : fs::path(root).lexically_relative(weakly_canonical(file).parent_path())) {
    if (name == "..") {
      publication.top += "/..";
    } else if (name != ".") {
      publication.down.push_back(PathKey(name));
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

std::optional<std::string> Publication::FindVault(const std::filesystem::path& file,
                                                  const std::vector<std::string>& hints) const {
  std::error_code missing;
  const auto named = [&](const std::string& hint) -> std::optional<std::string> {
    const auto root = fs::canonical(hint, missing);
    if (missing || PathKey(root) != vault_key) return std::nullopt;
    return root;
  };
  std::optional<std::string> hinted;
  for (const std::string& hint : hints) hinted = hinted ? hinted : named(hint);
  const fs::path real = weakly_canonical(file, missing);
  if (!path.empty()) {
    if (hinted) return hinted;
    const auto root = named(path);
    return root && MayBeInCopy(real, *root) ? std::nullopt : root;
  }
  std::optional<std::string> original = hinted;
  if (!original && !down.empty()) original = named(RecallVault(vault_key).value_or(""));
  if (original) {  // If nothing has moved, no folder need be listed.
    const Publication now = Of(*original, metastore, real);
    if (now.top == top && now.down == down) return original;
  }
  const auto way = Descend(real.parent_path() / top, down);
  if (!way) return original;
  // A copy that has lost its metastore must not lead back to the original.
  const std::string root = fs::canonical(*way, missing);
  const bool is_vault =
      !root.empty() && (is_regular_file(*way / metastore, missing) || PathKey(root) == vault_key ||
                        FindVaultAbove(root) == root);
  return is_vault ? root : hinted;
}

}  // namespace datanotes
