#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "platform/files.h"

namespace datanotes {

// Tells a file's own path from the others that lead to it where a disk ignores case or Unicode
// form. Asks the disk each thing once, so it should not live long. One thread at a time.
class Spelling {
 public:
  explicit Spelling(Files& files) : files_(files) {}

  // Whether each name in `path` is in its folder, byte for byte, as far as those can be listed.
  bool IsExact(std::string_view path);
  // `folder`, with each name spelled like one that the disk has or that was asked for before, so
  // that no two come to differ in case alone. A disk that heeds case is listed only for a new name.
  const std::string& OfFolder(std::string_view folder);

 private:
  using Names = std::set<std::string, std::less<>>;
  using ByFold = std::map<std::string, std::string>;

  // Nullopt if it cannot be listed.
  const std::optional<Names>& NamesIn(std::string_view folder);
  std::string OfName(const std::string& folder, std::string_view name);

  Files& files_;
  std::map<std::string, std::optional<Names>, std::less<>> names_;  // By folder.
  std::map<std::string, ByFold> spellings_;                         // By folder.
  std::map<std::string, std::string, std::less<>> folders_{{"", ""}};
};

}  // namespace datanotes
