#pragma once

#include <string>
#include <string_view>

#include "vault/note/dates.h"

namespace datanotes {

// `instant` in the tokens of Moment.js, as its English locale writes them. The zone is an IANA
// name, or "" for that of this machine.
std::string FormatAsMoment(Instant instant, const std::string& zone, std::string_view format);

}  // namespace datanotes
