#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json.h"
#include "vault/items/content.h"

namespace datanotes {

// The `tag` and `where` of a table: which notes it takes, by their text alone. Immutable.
//
// `where` is a filter on properties, which have no declared type. Each is compared as the type of
// its operand, a link by the name of its note, and a list item by item. An entry that cannot be
// read counts for what it seems to say, so that a slip of the pen takes no row from its table.
class Selector {
 public:
  // An empty tag and a null filter ask nothing. Throws kInvalid if either is malformed.
  Selector(std::string_view tag, const Json& where);

  bool Matches(const Content& content) const;

 private:
  std::string tag_;  // In lower case.
  std::function<bool(const Content&)> where_;
};

}  // namespace datanotes
