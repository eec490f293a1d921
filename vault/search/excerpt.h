#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vault/search/query.h"

namespace datanotes {

// Where a note meets a query best.
struct Excerpt {
  std::optional<int> line;
  std::string snippet;  // A few words on one line, with "…" where they are cut from more.
};

// The first line that has the most of the wanted terms, the body's before the properties'. If no
// line has one, the snippet is `name`.
Excerpt FindExcerpt(const SearchQuery& query, std::string_view name, std::string_view text);

}  // namespace datanotes
