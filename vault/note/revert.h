#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace datanotes {

// One edit of a note's text.
struct TextEdit {
  std::string_view before;
  std::string_view after;
  // The keys that it renamed, oldest first, each from its first name to its second.
  std::span<const std::pair<std::string, std::string>> renames;
};

// `now` without the edit: the keys that it changed, and the body if it changed that, are as they
// were written before it. Later edits of other keys stay, and without any the result is `before`.
// Refuses (kConstraint, leaving the note unnamed) if what the edit changed has changed again.
std::string RevertEdit(const TextEdit& edit, std::string_view now);

// `text` with each of the renamed keys under its first name.
std::string RevertRenames(std::string text,
                          std::span<const std::pair<std::string, std::string>> renames);

}  // namespace datanotes
