#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/env.h"

// Telling whether a vault is the one that a home was made for.
namespace datanotes {

// A vault, as it is now or as its home last saw it.
struct HomeOwner {
  std::string path;
  std::string id;  // From its metastore; empty if it has none.
  FolderIdentity folder;
};

HomeOwner DescribeVault(const std::string& root, const std::string& vault_id);

// A vault's claim to an owner's home, weakest first.
enum class OwnerMatch : uint8_t {
  kNone,        // Another vault, or a copy.
  kMoved,       // The same vault in another folder, and its old path no longer holds it.
  kReplaced,    // The same vault in another folder at the same path, as after a new clone.
  kSameFolder,  // Wherever it now lies.
};

OwnerMatch MatchOwner(const HomeOwner& vault, const HomeOwner& owner);

// Stands for a path without telling it. Published files keep it, so it may never change.
std::string PathKey(const std::string& path);

// File names, of which a vault shares one with each owner that it matches. The first is the one
// that a folder keeps for good.
std::vector<std::string> IndexKeys(const HomeOwner& vault);

std::string EncodeOwner(const HomeOwner& owner);
std::optional<HomeOwner> DecodeOwner(const std::string& text);

}  // namespace datanotes
