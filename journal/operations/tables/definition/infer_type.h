#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/json.h"
#include "vault/note/value.h"
#include "vault/obsidian/settings.h"

namespace datanotes {

// What the values of one key look like across many notes.
class TypeTally {
 public:
  // A value as PropertiesJson gives it.
  void Add(const Json& value);

  // The narrowest type that all but a few of the values have. Never an enum, since the notes so
  // far do not tell which values will come.
  // What Obsidian has `declared` wins, unless most of the values are not of that type.
  ValueType Propose(std::string_view key, std::optional<PropertyType> declared) const;

 private:
  enum class Shape : uint8_t {
    kText,
    kCode,  // Digits that would lose something as a number.
    kInteger,
    kReal,
    kBoolean,
    kDate,
    kDatetime,
    kLink,
    kNested,
    kCount,
  };

  static Shape ShapeOf(const Json& value);
  size_t Count(Shape shape) const { return shapes_.at(static_cast<size_t>(shape)); }
  size_t Total() const;
  Type ElementType() const;
  std::optional<ValueType> AsDeclared(PropertyType declared) const;

  std::array<size_t, static_cast<size_t>(Shape::kCount)> shapes_{};  // Of lone values and items.
  size_t values_ = 0;                                                // Those that are not empty.
  size_t lists_ = 0;
  size_t long_lists_ = 0;  // With more than one item.
};

}  // namespace datanotes
