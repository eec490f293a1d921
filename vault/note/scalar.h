#pragma once

#include <string>
#include <string_view>

#include "vault/note/types.h"

// One scalar's text as a value. Notes, SQL and JSON all come through here, so they take the same
// forms.
namespace datanotes {

// `text` as `type.element()`, which is not json. NULL if it is not of that type.
Value ReadScalar(const ValueType& type, std::string_view text);

// The fault of a value, shown as `found`, that is not a `type.element()`.
Conversion Mismatch(const ValueType& type, std::string_view found);

// `text` in quotes, cut short if it is long.
std::string QuotedExcerpt(std::string_view text);

}  // namespace datanotes
