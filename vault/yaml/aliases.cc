#include "vault/yaml/aliases.h"

#include <map>

#include "vault/yaml/lines.h"
#include "vault/yaml/writer.h"

namespace datanotes::yaml {
namespace {

struct Sharer {
  const Node* node;
  bool chosen;
};

// By the anchor's offset. The node that has the anchor comes first, and then its aliases.
using Sharers = std::map<size_t, std::vector<Sharer>>;

void FindSharers(const Node& node, bool chosen, Sharers& sharers) {
  if (node.anchor != 0) sharers[node.anchor].push_back({&node, chosen});
  if (node.alias) return;
  for (const Node& child : node.children) FindSharers(child, chosen, sharers);
}

// On one line, and fit to stand within brackets. Bare scalars stay bare, so a date stays a date.
std::string Spelled(const Node& node) {
  if (node.kind == Node::Kind::kScalar || node.IsPlaceholder()) {
    const bool bare = node.plain && !node.scalar.empty() &&
                      node.scalar.find_first_of(",[]{}\n") == std::string::npos;
    return bare ? node.scalar : WriteInline(ToJson(node), {.in_flow = true});
  }
  const bool map = node.kind == Node::Kind::kMap;
  std::string text = map ? "{" : "[";
  for (size_t i = 0; i < node.children.size(); ++i) {
    if (i > 0) text += map && i % 2 == 1 ? ": " : ", ";
    text += Spelled(node.children[i]);
  }
  // Without the space, a list alone in a list would read as a link.
  if (text.starts_with("[[")) text.insert(1, " ");
  return text + (map ? '}' : ']');
}

Splice WithoutAnchor(std::string_view text, size_t anchor) {
  const size_t end = text.find_first_of(" \t\r\n,]}", anchor);
  if (EndsLine(text, end)) return {SkipSpacesBack(text, anchor), end};
  return {anchor, SkipSpaces(text, end)};
}

}  // namespace

std::string Unshare(std::string_view text, const Node& map, const std::vector<bool>& chosen) {
  Sharers sharers;
  for (size_t i = 0; i < map.children.size(); ++i) {
    FindSharers(map.children[i], chosen[i / 2], sharers);
  }
  std::vector<Splice> splices;
  for (const auto& [anchor, nodes] : sharers) {
    bool named = false;
    for (const auto& [node, is_chosen] : nodes) {
      if (!node->alias) continue;
      if (is_chosen || nodes.front().chosen) {
        splices.push_back({node->begin, node->end, Spelled(*node)});
      } else {
        named = true;
      }
    }
    if (!named) splices.push_back(WithoutAnchor(text, anchor));
  }
  return ApplySplices(text, std::move(splices));
}

}  // namespace datanotes::yaml
