#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace datanotes {

// A regular expression as Perl and JavaScript write them, over UTF-8. Thread-safe.
class Regex {
 public:
  enum class Case : bool { kMatters, kIgnored };

  // Throws kInvalid, with the pattern and its fault.
  Regex(std::string_view pattern, Case letter_case);

  // Whether `pattern` is wrong in every dialect, as with an unclosed bracket.
  static bool IsMalformed(std::string_view pattern);

  // Whether it matches anywhere in `text`. Bytes that are not UTF-8 match nothing. Throws kTooBig
  // rather than backtrack without end.
  bool Finds(std::string_view text) const;

 private:
  std::string pattern_;
  std::shared_ptr<void> code_;
};

}  // namespace datanotes
