#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace datanotes {

// Folded words, at least one, that must follow each other.
struct SearchTerm {
  std::vector<std::string> words;
  bool prefix = false;  // The last need only start a word.
};

// One side of an OR. It has at least one term.
struct Alternative {
  std::vector<SearchTerm> wanted;
  std::vector<SearchTerm> unwanted;
};

// A note must meet any one.
using SearchQuery = std::vector<Alternative>;

// Reads `"a phrase"`, `-word`, `OR` and `prefix*`. Any other text is words, so it never fails.
SearchQuery ParseSearchQuery(std::string_view text);

}  // namespace datanotes
