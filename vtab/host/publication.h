#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vtab/host/grant.h"

namespace datanotes {

// What a published table keeps in its file beside its full name:
//   CREATE VIRTUAL TABLE main."film" USING datanotes('<full name>', '<publication>')
// Guests can read that text, so it holds no path of the machine.
struct Publication {
  static Publication Parse(const std::string& text);
  // Of the vault at the canonical path `root`, whose metastore is at `metastore`, in `file`.
  static Publication Of(const std::string& root, const std::string& metastore,
                        const std::string& file);

  std::string Text() const;
  // The canonical path of the vault: the one that lies where it did as seen from `file`; else the
  // published one, if that is `named` by the user or `around` the working directory, or `file` has
  // been moved alone and no other vault is `around`.
  std::optional<std::string> FindVault(const std::string& file, const std::string& named,
                                       const std::string& around) const;

  std::string vault_key;  // The PathKey of the vault.
  // The way from the file's folder to the vault, which a copy of both keeps: the steps up, the
  // PathKey of each name on the way down, and the path from there to the metastore.
  std::string top;
  std::vector<std::string> down;
  std::string metastore;
  std::string path;  // Files of 0.1.0 give the vault's path alone.
  Grant grant;       // Only a view's names the tables.
};

// What `share` in datanotes_publish calls `name`. Throws, listing the names.
Share ShareNamed(std::string_view name);

}  // namespace datanotes
