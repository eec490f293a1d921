#include "journal/feed/headers.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "journal/sqlite/tokens.h"

namespace datanotes {
namespace {

constexpr size_t kMostHeaderBytes = 8000;  // Many servers take no more.

// RFC 9110's token.
bool IsHeaderName(std::string_view name) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~";
  return !name.empty() && LowerSqlName(name).find_first_not_of(kLetters) == std::string::npos;
}

bool IsOurHeader(std::string_view name) {
  static constexpr auto kOurs = std::to_array<std::string_view>(
      {"connection", "content-encoding", "content-length", "content-type", "expect", "host",
       "transfer-encoding", "upgrade", "x-datanotes-delivery", "x-datanotes-signature"});
  return std::ranges::find(kOurs, LowerSqlName(name)) != kOurs.end();
}

bool IsHeaderValue(std::string_view value) {
  return !value.empty() && Trim(value) == value &&
         std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace

std::vector<std::string> HeaderLines(const Json& headers) {
  if (!headers.is_object() || !std::ranges::all_of(headers, &Json::is_string)) {
    Fail(Code::kInvalid,
         R"(the option 'headers' must map names to texts, as in {{"Authorization": "Bearer …"}})");
  }
  std::vector<std::string> lines;
  size_t bytes = 0;
  for (const auto& [name, value] : headers.get_ref<const Json::object_t&>()) {
    if (!IsHeaderName(name)) {
      Fail(Code::kInvalid, "the name of header {} must be one word, without a colon or a blank",
           lines.size() + 1);
    }
    if (IsOurHeader(name)) Fail(Code::kInvalid, "the header {} is set by the sender itself", name);
    if (!IsHeaderValue(value.get_ref<const std::string&>())) {
      Fail(Code::kInvalid,
           "the header {} needs a value of one line of ASCII, with no blank at either end", name);
    }
    bytes += lines.emplace_back(name + ": " + value.get<std::string>()).size();
    if (bytes > kMostHeaderBytes) {
      Fail(Code::kInvalid, "the headers may take {} bytes in all", kMostHeaderBytes);
    }
  }
  return lines;
}

}  // namespace datanotes
