#include "vault/json.h"

#include "vault/error.h"
#include "vault/limits.h"

namespace datanotes {

Json ParseJson(std::string_view text, std::string_view what) {
  const auto limit_nesting = [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > kMaxNesting) {
      Fail(Code::kTooBig, "{} is nested deeper than {} levels; flatten it", what, kMaxNesting);
    }
    return true;
  };
  try {
    return Json::parse(text, limit_nesting);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    Fail(Code::kInvalid, "{} is not valid JSON: {}", what, reason.substr(reason.find(' ') + 1));
  }
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace datanotes
