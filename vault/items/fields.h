#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "vault/items/content.h"
#include "vault/note/types.h"

namespace datanotes {

// How a field is written.
enum class Notation : uint8_t {
  kProperty,
  kLine,         // key:: value
  kBrackets,     // [key:: value]
  kParentheses,  // (key:: value)
  kEmoji,        // 📅 2031-05-04, on a task
};

struct InlineField {
  Notation notation = Notation::kLine;
  Range whole;  // With its brackets, or with the emphasis around its key.
  Range key;
  Range value;  // Without spaces at either end.
};

// A property or an inline field, or one item of it if it is a list. An empty list is one NULL.
struct NoteField {
  std::string_view key;  // As spelled.
  Value value;           // As field_value.h reads it.
  int line = 0;
  PropertyPlace place;

  // In the body. The items of one list have the same `written`.
  InlineField written{.notation = Notation::kProperty};
  Range range;  // This value or item, with any quotes.
};

// The sound properties, then the inline fields.
std::vector<NoteField> FindFields(const Content& content);

// The fields in brackets or parentheses within `line`, which is part of one line of a block.
std::vector<InlineField> FindBracketedFields(const Content& content, Range line);

}  // namespace datanotes
