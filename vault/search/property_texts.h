#pragma once

#include <string_view>
#include <vector>

#include "vault/items/content.h"

namespace datanotes {

// What a search reads of one value.
struct PropertyText {
  std::string_view text;  // Without its quotes and escapes.
  Range range;            // Where it is written.
};

// Each value of the front matter at any depth, in order, without keys. What is not YAML is taken as
// it is written. A `table:` key's value is without "main.public.".
std::vector<PropertyText> FindPropertyTexts(const Content& content);

}  // namespace datanotes
