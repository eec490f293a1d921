#pragma once

#include <cstddef>
#include <string_view>

#include "vault/yaml/node.h"

namespace datanotes::yaml {

// Where the entries of a list or map lie in its text. An entry is a key with its value, or an item
// with its dash. Borrows both arguments.
class Entries {
 public:
  Entries(std::string_view text, const Node& node) : text_(text), node_(node) {}

  const Node& node() const { return node_; }
  bool is_map() const { return node_.kind == Node::Kind::kMap; }
  size_t size() const { return node_.children.size() / (is_map() ? 2 : 1); }
  const Node& key(size_t i) const { return node_.children[2 * i]; }
  const Node& value(size_t i) const { return node_.children[is_map() ? 2 * i + 1 : i]; }

  size_t Begin(size_t i) const;
  size_t End(size_t i) const { return value(i).end; }
  // Just past the colon or dash. Where there is none, the end of the key or the start of the item.
  size_t AfterIndicator(size_t i) const;
  // In block style, the start of the first line after the entry and the comments indented under it.
  size_t AfterComments(size_t i) const;

 private:
  std::string_view text_;
  const Node& node_;
};

}  // namespace datanotes::yaml
