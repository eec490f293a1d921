#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Taking one edit out of a note that has changed since, or carrying it over to one.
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

// `theirs`, with the changes that lead from `base` to `ours`: the front matter's by key, and the
// body's by line. Nullopt if the two sides changed the same thing in different ways.
std::optional<std::string> MergeEdits(std::string_view base, std::string_view ours,
                                      std::string_view theirs);

}  // namespace datanotes
