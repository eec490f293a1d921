#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "vault/markdown/blocks.h"
#include "vault/markdown/target.h"

namespace datanotes::markdown {

// Reads the syntax that holds URLs, in one block. Each function takes what starts at `at`, adds the
// targets in it, and gives its end. If it is not what the function reads, it gives `at`.
class UrlReader {
 public:
  UrlReader(std::string_view body, const Block& block, std::vector<Target>& targets)
      : text_(body.substr(0, block.end)), quotes_(block.quotes), targets_(targets) {}

  // (destination "title")
  size_t TakeDestination(size_t at);
  // [label]: destination "title", and the space before the next line's text.
  size_t TakeDefinition(size_t at);
  // <name src="destination">
  size_t TakeTag(size_t at);

 private:
  struct Value {
    Range range;
    char quote = '\0';
    size_t after = 0;
  };

  size_t SkipWhite(size_t at) const;
  std::optional<Value> DestinationAt(size_t at) const;
  std::optional<Value> AttributeValueAt(size_t at) const;
  size_t SkipTitle(size_t at) const;
  void AddAttribute(std::string_view name, const Value& value);
  void Add(LinkKind kind, Range url, char quote, bool embed = false);

  std::string_view text_;  // Up to the block's end.
  size_t quotes_;
  std::vector<Target>& targets_;
};

// The name that starts `text`, if it is one that an HTML element may have.
std::string_view ElementName(std::string_view text);

// Whether `text` ends in the name of an attribute that holds URLs.
bool EndsInUrlAttribute(std::string_view text);

}  // namespace datanotes::markdown
