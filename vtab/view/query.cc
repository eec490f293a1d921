#include "vtab/view/query.h"

#include <fmt/format.h>

#include <algorithm>

#include "vault/error.h"

namespace datanotes {

QueryMap::QueryMap(const Json& map, std::string_view what,
                   std::initializer_list<std::string_view> keys)
    : map_(&map), what_(what) {
  if (!map.is_object()) Fail(Code::kInvalid, "its {} must be a map, not {}", what, Dump(map));
  for (const auto& entry : map.items()) {
    if (std::find(keys.begin(), keys.end(), entry.key()) == keys.end()) {
      Fail(Code::kInvalid, "its {} has the unknown key '{}'; the keys are: {}", what, entry.key(),
           fmt::join(keys, ", "));
    }
  }
}

const Json& QueryMap::Get(const std::string& key) const {
  static const Json kAbsent;
  const auto found = map_->find(key);
  return found == map_->end() ? kAbsent : *found;
}

std::string QueryMap::Name(const std::string& key) const {
  if (!Get(key).is_string()) Fail(Code::kInvalid, "its {} needs a name under '{}'", what_, key);
  return Get(key).get<std::string>();
}

std::vector<std::string> QueryMap::Names(const std::string& key) const {
  const Json& names = Get(key);
  if (names.is_null()) return {};
  if (names.is_string()) return {names.get<std::string>()};
  if (!names.is_array() ||
      !std::all_of(names.begin(), names.end(), [](const Json& name) { return name.is_string(); })) {
    Fail(Code::kInvalid, "'{}' in its {} must be a list of names, not {}", key, what_, Dump(names));
  }
  return names.get<std::vector<std::string>>();
}

}  // namespace datanotes
