#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "vault/markdown/markdown.h"
#include "vault/note/note.h"
#include "vault/yaml/node.h"

// Where each kind of file keeps its links.
namespace datanotes {

// A text with links: a body, a property's value, a canvas's card, or a base's formula.
struct Passage {
  std::string_view text;
  std::vector<markdown::Target> targets;  // In `text`.
  std::string_view property;              // The top-level key that holds it, if any.

  // The YAML or JSON string whose value it is. If null, it stands in the file as it is, at
  // `offset`.
  const yaml::Node* scalar = nullptr;
  size_t offset = 0;
  bool in_flow = false;  // The scalar is within brackets.
  bool copy = false;     // An alias brought it here from another passage.
};

// A passage lasts only for the call.
using PassageVisitor = std::function<void(const Passage&)>;

// Of the UTF-8 file with this path and text, in order.
void ForEachPassage(std::string_view path, std::string_view text, const PassageVisitor& visit);

// If `passage` is the file of a canvas's card: the string, such as "#Heading", that says which part
// of it is shown.
std::optional<yaml::Node> SubpathOfCard(std::string_view text, const Passage& passage);

// As ForEachPassage for a note that is parsed already, but without the passages' places in the
// file.
void ForEachPassage(const Note& note, const PassageVisitor& visit);

}  // namespace datanotes
