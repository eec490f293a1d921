#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace datanotes::yaml {

// A parsed value and where it lies in its text. Scalars are not typed. In a note, an unquoted
// [[link]] is a scalar, though YAML alone would make it a list in a list.
struct Node {
  enum class Kind : uint8_t { kScalar, kList, kMap };

  Kind kind = Kind::kScalar;
  bool plain = true;   // A scalar that is neither quoted nor a block.
  bool flow = false;   // A list or map in brackets.
  bool alias = false;  // Written as *name, so its children lie elsewhere.
  int line = 0;        // From 1.
  size_t begin = 0;    // Byte offsets. The end is just past the node's last character.
  size_t end = 0;
  size_t anchor = 0;  // The offset of the &name that it has, or is an alias of; 0 if none.
  std::string scalar;
  std::vector<Node> children;  // A list's items, or a map's keys and values in turn.

  // Absent, or null in any spelling.
  bool IsNull() const;
  // A map with a key that is no scalar, as a template's {{placeholder}} is. It has its text in
  // `scalar`, and no children.
  bool IsPlaceholder() const { return kind == Kind::kMap && !scalar.empty(); }
  // The value of a map's key, spelled exactly. Null if there is none.
  const Node* Find(std::string_view key) const;
};

// The comment that stands where `node` is absent in `text`, if it looks like a #tag; else empty.
std::string_view HashInPlaceOf(std::string_view text, const Node& node);

// A plain scalar becomes a number, boolean or null only where that loses nothing.
Json ToJson(const Node& node);
// The boolean or number that a scalar is by that rule; null if it is neither.
Json TypedScalar(const Node& node);

// Whether both hold the same, wherever they lie.
bool Alike(const Node& a, const Node& b);

// Whether ToJson would give `value`.
bool ReadsAs(const Node& node, const Json& value);

// Append compact JSON without building a tree. Numbers keep their digits.
void AppendJson(std::string& out, const Node& node);
void AppendJsonString(std::string& out, std::string_view text);

}  // namespace datanotes::yaml
