#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/json.h"
#include "vault/note/value.h"

namespace datanotes {

// What the values of one key look like across many notes.
class TypeTally {
 public:
  // A value as PropertiesJson gives it.
  void Add(const Json& value);

  // The narrowest type that all but a few of the values have. Never an enum, since the notes so
  // far do not tell which values will come.
  ValueType Propose(std::string_view key) const;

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
  Type ElementType() const;

  std::array<size_t, static_cast<size_t>(Shape::kCount)> shapes_{};  // Of lone values and items.
  size_t values_ = 0;                                                // Those that are not empty.
  size_t lists_ = 0;
  size_t long_lists_ = 0;  // With more than one item.
};

}  // namespace datanotes
