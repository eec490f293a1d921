#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace datanotes {

// Keys, each from its first name to its second, in the order in which they are renamed.
using KeyRenames = std::vector<std::pair<std::string, std::string>>;

std::string RenameKeys(std::string text, const KeyRenames& renames);

// One edit of a note's text.
struct TextEdit {
  std::string_view before;
  std::string_view after;
  const KeyRenames& way_back;  // For the keys that it renamed.
};

// `now` without the edit: the keys that it changed, and the body if it changed that, are as they
// were written before it. Later edits of other keys stay, and without any the result is `before`.
// Refuses (kConstraint, leaving the note unnamed) if what the edit changed has changed again.
std::string RevertEdit(const TextEdit& edit, std::string_view now);

}  // namespace datanotes
