#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vault/note/value.h"

// The {subject} and {subject:FORMAT} syntax that patterns and generated columns share.
namespace datanotes {

// Each part is a view of the text in which it was found.
struct Placeholder {
  std::string_view whole;
  std::string_view subject;
  std::string_view format;
};

std::vector<Placeholder> FindPlaceholders(std::string_view text);

std::string FillPlaceholders(std::string_view text,
                             const std::function<std::string(const Placeholder&)>& fill);

// `text` with `to` for each of `names`, which are views of it in order, that means `from`.
std::string ReplaceName(std::string_view text, std::span<const std::string_view> names,
                        std::string_view from, std::string_view to);

enum class LinkAs : uint8_t { kName, kAlias };

// A value as a reader would see it; "" for NULL. A date takes `format`, and a list joins with ", ".
std::string Display(const ValueType& type, const Cell& value, std::string_view format,
                    LinkAs links = LinkAs::kName);

}  // namespace datanotes
