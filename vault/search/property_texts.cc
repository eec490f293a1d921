#include "vault/search/property_texts.h"

#include <cstddef>

#include "base/text.h"
#include "vault/note/fences.h"

namespace datanotes {
namespace {

void AddValues(const yaml::Node& node, std::vector<PropertyText>& texts) {
  if (node.alias) return;
  if (!node.IsNull() && !node.scalar.empty())
    texts.push_back({node.scalar, {node.begin, node.end}});
  const size_t step = node.kind == yaml::Node::Kind::kMap ? 2 : 1;
  for (size_t i = step - 1; i < node.children.size(); i += step) AddValues(node.children[i], texts);
}

}  // namespace

std::vector<PropertyText> FindPropertyTexts(const Content& content) {
  if (content.note().flaw) {
    const Fences fences = FindFences(content.text());
    const Range yaml{fences.yaml_begin, fences.yaml_end};
    return {{content.Text(yaml), yaml}};
  }
  std::vector<PropertyText> texts;
  for (const Property& property : content.note().properties) {
    const size_t first = texts.size();
    AddValues(property.value, texts);
    if (first == texts.size()) continue;
    std::string_view& text = texts[first].text;
    // Nearly every row has these words, and nobody wrote them.
    constexpr std::string_view kDefaultSchema = "main.public.";
    if (text.starts_with(kDefaultSchema) && SameName(property.key, "table")) {
      text.remove_prefix(kDefaultSchema.size());
    }
    // The text of a broken entry starts with its key.
    if (!property.fault.empty() && text.starts_with(property.key + ':')) {
      text.remove_prefix(property.key.size() + 1);
    }
  }
  return texts;
}

}  // namespace datanotes
