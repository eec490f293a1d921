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
                          .metastore = json.value("metastore", ""),
                          .grant = {.tables = json.value("tables", std::set<std::string>())}};
  for (const std::string& name : json.value("share", std::vector<std::string>())) {
    publication.grant.shares = publication.grant.shares | ShareNamed(name);
  }
  return publication;
}

Publication Publication::Of(const std::string& root, const std::string& metastore,
                            const std::filesystem::path& file) {
  Publication publication{.vault_key = PathKey(root)};
  const auto folder = weakly_canonical(file).parent_path();
  const auto top = std::filesystem::path(root).lexically_relative(folder);
  if (std::all_of(top.begin(), top.end(), [](auto& name) { return name == "." || name == ".."; })) {
    publication.top = top;
    publication.metastore = metastore;
  }
  return publication;
}

std::string Publication::Text() const {
  Json json = {{"vault", vault_key}};
  if (!top.empty()) json.update({{"top", top}, {"metastore", metastore}});
  for (const auto& [name, share] : kShareNames) {
    if (grant.Has(share)) json["share"].push_back(name);
  }
  if (grant.tables && !grant.tables->empty()) json["tables"] = *grant.tables;
  return Dump(json);
}

std::optional<std::string> Publication::FindVault(const std::filesystem::path& file,
                                                  std::vector<std::string> hints) const {
  std::error_code missing;
  const auto folder = weakly_canonical(file, missing).parent_path();
  if (!top.empty() && is_regular_file(folder / top / metastore, missing)) {
    return canonical(folder / top);
  }
  const auto named = [&](const std::string& hint) -> std::optional<std::string> {
    const auto root = std::filesystem::canonical(hint, missing);
    if (missing || PathKey(root) != vault_key) return std::nullopt;
    return root;
  };
  // A file of 0.1.0 that lies in another vault may have been copied with that, and cannot tell.
  if (!path.empty()) hints.push_back(FindVaultAbove(folder).value_or(path));
  for (const std::string& hint : hints) {
    if (auto root = named(hint)) return root;
  }
  return path.empty() ? named(RecallVault(vault_key).value_or("")) : std::nullopt;
}

}  // namespace datanotes
