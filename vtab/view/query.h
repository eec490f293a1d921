#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "vault/json.h"

namespace datanotes {

// One map of a view's query: the whole, its join, or a branch of its union. Each way of reading it
// throws if it has another shape. It borrows the JSON.
class QueryMap {
 public:
  // `what` names it in errors, and `keys` are all that it may have.
  QueryMap(const Json& map, std::string_view what, std::initializer_list<std::string_view> keys);

  // Null if the key is absent.
  const Json& Get(const std::string& key) const;
  bool Has(const std::string& key) const { return !Get(key).is_null(); }
  std::string Name(const std::string& key) const;
  // A list of names, or one alone. Empty if the key is absent.
  std::vector<std::string> Names(const std::string& key) const;

 private:
  const Json* map_;
  std::string_view what_;
};

}  // namespace datanotes
