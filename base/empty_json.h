#pragma once

#include <string>

#include "base/json.h"

namespace datanotes {

// Whether it is null, "", [] or {}. Json::empty is false for "".
inline bool IsEmptyJson(const Json& json) {
  return json.is_string() ? json.get_ref<const std::string&>().empty() : json.empty();
}

}  // namespace datanotes
