// The input is a line of JSON, a value to write, and then a YAML document.
#include <string>
#include <vector>

#include "base/json.h"
#include "tests/fuzz/fuzzing.h"
#include "vault/yaml/editor.h"
#include "vault/yaml/node.h"
#include "vault/yaml/reader.h"

namespace datanotes {
namespace {

Json DocumentValue(std::string_view text) {
  return yaml::ToJson(yaml::ParseDocument(text, "input"));
}

void CheckEntry(std::string_view text, const Json& root, const Json::json_pointer& pointer,
                const Json& value) {
  yaml::Path path;
  for (auto rest = pointer; !rest.empty(); rest.pop_back()) path.insert(path.begin(), rest.back());
  // The editor may decline explicit keys, anchors, tags and edits past the limit of nesting.
  const bool ordinary = text.find_first_of("?&!") == std::string_view::npos && path.size() < 8;

  Json expected = root;
  expected[pointer] = value;
  const auto set = UnlessRefused([&] { return yaml::Set(text, path, value); });
  Promise(set || !ordinary, "an entry can be set", pointer.to_string());
  if (set) {
    Promise(DocumentValue(*set) == expected, "only that entry changes", *set);
    const auto back = UnlessRefused([&] { return yaml::Copy(*set, path, text, path); });
    Promise(back ? DocumentValue(*back) == root : !ordinary, "a copy restores it", *set);
  }
  const auto removed = UnlessRefused([&] { return yaml::Remove(text, path); });
  Promise(removed || !ordinary, "an entry can be removed", pointer.to_string());
}

}  // namespace

void Fuzz(std::string_view input) {
  const std::string_view line = TakeLine(input);
  const auto value = UnlessRefused([&] { return ParseJson(line, "value"); });
  const auto root = UnlessRefused([&] { return DocumentValue(input); });
  if (!value || line.size() > 100 || !root || !root->is_object()) return;
  std::vector<Json::json_pointer> pointers{Json::json_pointer()};
  for (size_t i = 0; i < pointers.size() && i < 12; ++i) {
    const Json::json_pointer pointer = pointers[i];
    if (i > 0) CheckEntry(input, *root, pointer, *value);
    if (!root->at(pointer).is_structured()) continue;
    for (const auto& entry : root->at(pointer).items()) pointers.push_back(pointer / entry.key());
  }
}

}  // namespace datanotes
