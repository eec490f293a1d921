#pragma once

#include <cctz/civil_time.h>

#include <optional>
#include <string_view>

namespace datanotes {

// A day or a time of day, with as much as was written of it.
struct WrittenTime {
  cctz::civil_second civil;
  bool iso_day = false;       // The text starts with YYYY-MM-DD.
  std::string_view fraction;  // Up to three digits, borrowed from the text.
  std::optional<int> offset;  // In minutes.
  bool zulu = false;          // The offset is written as a word, such as Z.
};

// Takes a real day, with the year first or the month's English name, and then perhaps a time.
std::optional<WrittenTime> ReadTime(std::string_view text);

}  // namespace datanotes
