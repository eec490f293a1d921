#pragma once

#include <string_view>
#include <vector>

#include "vault/note/types.h"
#include "vault/yaml/node.h"

namespace datanotes {

// A number where that loses nothing, else text: "true", a date, a link, or a map's JSON.
Value FieldValue(const yaml::Node& node);

struct InlineValue {
  Value value;
  std::string_view written;
};

// What follows the "::" of an inline field, trimmed: one value, or the items of a list. As in
// Dataview, commas make a list only of numbers, dates, durations, booleans, tags, links and quoted
// texts.
std::vector<InlineValue> ReadInlineValues(std::string_view text);

}  // namespace datanotes
