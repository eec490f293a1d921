#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>

#include "base/error.h"

namespace datanotes {
namespace {

PCRE2_SPTR Units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

// Null, with an `error`, if the pattern is wrong.
std::shared_ptr<pcre2_code> CompileRegex(std::string_view pattern, uint32_t options, int& error) {
  PCRE2_SIZE offset = 0;
  // JavaScript's \uXXXX and [^], and its $, which does not match before a final newline.
  options |= PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_DOLLAR_ENDONLY;
  options |= PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C;
  return {pcre2_compile(Units(pattern), pattern.size(), options, &error, &offset, nullptr),
          pcre2_code_free};
}

std::string RegexFault(int error) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

}  // namespace

Regex::Regex(std::string_view pattern, Case letter_case) : pattern_(pattern) {
  int error = 0;
  code_ = CompileRegex(pattern, letter_case == Case::kIgnored ? PCRE2_CASELESS : 0, error);
  if (!code_) {
    Fail(Code::kInvalid, "the regular expression '{}' cannot be used: {}; correct it", pattern,
         RegexFault(error));
  }
}

bool Regex::IsMalformed(std::string_view pattern) {
  constexpr std::array kEveryDialect = {PCRE2_ERROR_END_BACKSLASH,
                                        PCRE2_ERROR_QUANTIFIER_OUT_OF_ORDER,
                                        PCRE2_ERROR_MISSING_SQUARE_BRACKET,
                                        PCRE2_ERROR_CLASS_RANGE_ORDER,
                                        PCRE2_ERROR_QUANTIFIER_INVALID,
                                        PCRE2_ERROR_MISSING_CLOSING_PARENTHESIS,
                                        PCRE2_ERROR_UNMATCHED_CLOSING_PARENTHESIS};
  int error = 0;
  return !CompileRegex(pattern, 0, error) && std::ranges::count(kEveryDialect, error) > 0;
}

bool Regex::Finds(std::string_view text) const {
  constexpr uint32_t kMostHeapKilobytes = 64 << 10;
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> limits(
      pcre2_match_context_create(nullptr), pcre2_match_context_free);
  if (!match || !limits) throw std::bad_alloc();
  pcre2_set_heap_limit(limits.get(), kMostHeapKilobytes);
  const int found = pcre2_match(static_cast<const pcre2_code*>(code_.get()), Units(text),
                                text.size(), 0, 0, match.get(), limits.get());
  if (found >= 0 || found == PCRE2_ERROR_NOMATCH) return found >= 0;
  Fail(Code::kTooBig, "the regular expression '{}' takes too much work ({}); simplify it", pattern_,
       RegexFault(found));
}

}  // namespace datanotes
