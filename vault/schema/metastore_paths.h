#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platform/files.h"

// Where a vault's metastore lies.
namespace datanotes {

inline constexpr std::string_view kMetastoreName = "metastore.yaml";
// Where a vault that has none gets one.
inline constexpr std::string_view kFirstMetastorePath = "datanotes/metastore.yaml";

enum class MetastorePlaces : bool {
  kUsual,  // In datanotes/, and at the top.
  kAll,    // Those, or failing them any folder at the top.
};

// The paths of the vault's metastores, of which a sound vault has at most one. Throws if one is a
// symlink.
std::vector<std::string> FindMetastores(Files& files,
                                        MetastorePlaces places = MetastorePlaces::kAll);

}  // namespace datanotes
