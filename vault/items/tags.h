#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "vault/items/content.h"

namespace datanotes {

struct Tag {
  std::string name;  // In lower case, without '#'.
  int line = 0;
  PropertyPlace place;
  // The name as written, after any '#'. In a property, these are offsets into `place.node->scalar`.
  Range range;
};

// One for each occurrence: those of the properties `tags` and `tag`, then those of the body.
std::vector<Tag> FindTags(const Content& content);
// Only those in this part of the body.
std::vector<Tag> FindTags(const Content& content, Range part);

bool IsTagsKey(std::string_view key);

// The size of the name that starts `text`, were it to follow a '#' in a body. 0 if it is none.
size_t TagSize(std::string_view text);

}  // namespace datanotes
