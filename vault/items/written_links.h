#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vault/note/links.h"

namespace datanotes {

// A link, with what else is written of it.
struct WrittenLink {
  Link link;
  int line = 0;         // Of its target.
  std::string heading;  // Decoded. As in "Pests", "Pests#Slugs" or "^block".
  std::string alias;
  bool embed = false;
};

// In a note or a LinkFile, as `path` tells. None if the text cannot be read.
std::vector<WrittenLink> FindWrittenLinks(std::string_view path, std::string_view text);

}  // namespace datanotes
