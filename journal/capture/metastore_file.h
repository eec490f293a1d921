#pragma once

#include <optional>
#include <string>

#include "platform/files.h"
#include "vault/schema/metastore_paths.h"

namespace datanotes {

struct MetastoreFile {
  std::string path;
  FileContents contents;
};

// The vault's metastore. Throws if there are two.
std::optional<MetastoreFile> ReadMetastoreFile(Files& files);

// The vault to which the absolute `folder` belongs: the nearest one at or above it with a
// metastore. Any folder may lie just above somebody's metastore, so one in an unusual place counts
// only for a folder that is otherwise known to be a vault.
std::optional<std::string> FindVaultAbove(const std::string& folder);
// The nearest that holds `.obsidian/`, with or without a metastore.
std::optional<std::string> FindObsidianVaultAbove(const std::string& folder);

}  // namespace datanotes
