#pragma once

#include <string>

#include "base/json.h"
#include "vault/note/value.h"

namespace datanotes {

// A field of a JSON object as a column of a function's row. Lists and objects become JSON text, and
// a missing field NULL.
Value JsonField(const Json& object, const std::string& key);

}  // namespace datanotes
