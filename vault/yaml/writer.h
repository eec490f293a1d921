#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/json.h"

// New YAML text, which reads the same in YAML 1.1 and 1.2.
namespace datanotes::yaml {

// How strings are written.
enum class Strings : uint8_t {
  kText,   // Quoted wherever a YAML 1.1 or 1.2 reader would retype them.
  kDates,  // They are dates or datetimes, and stay bare.
};

struct Style {
  Strings strings = Strings::kText;
  std::string_view line_break = "\n";
  bool literals = true;  // Text of several lines may be written as a `|` block.
  bool in_flow = false;  // The place is within brackets.
  char quote = '\0';     // The quote mark that a string should keep, if it can.
};

// What follows a key's colon or an item's dash.
struct Written {
  std::string head;   // On the same line; may be empty.
  std::string lines;  // Whole lines below it.
};

// The shortest text that is this finite number, and a float, to every reader.
std::string FloatText(double number);

std::string WriteKey(std::string_view key, const Style& style);

// On one line, with any list or map in brackets.
std::string WriteInline(const Json& value, const Style& style);

// In block style, for an entry that starts at `column`: a list's if `item`, else a map's.
Written WriteBlock(const Json& value, size_t column, bool item, const Style& style);

// The whole lines of a map's entry or, without a key, a list's.
std::string WriteEntry(const std::string* key, const Json& value, size_t column,
                       const Style& style);

}  // namespace datanotes::yaml
