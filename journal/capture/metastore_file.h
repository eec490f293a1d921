#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vault/files/files.h"

namespace datanotes {

inline constexpr std::string_view kMetastoreName = "metastore.yaml";

struct MetastoreFile {
  std::string path;
  FileContents contents;
};

// The vault's metastore: at its top or in datanotes/, else in any one folder at its top. Throws if
// there are two.
std::optional<MetastoreFile> ReadMetastoreFile(Files& files);

// The vault to which the absolute `folder` belongs: the nearest one at or above it with a
// metastore.
std::optional<std::string> FindVaultAbove(const std::string& folder);

}  // namespace datanotes
