#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace datanotes {

// The lines that send a webhook's `headers`, an object of texts. Throws if one would not arrive as
// it is given, or is ours to set. No error quotes a value, nor a name that may hold one.
std::vector<std::string> HeaderLines(const Json& headers);

}  // namespace datanotes
