#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vault/items/headings.h"

namespace datanotes {

// What links to a note's headings must become when those are renamed. As in Obsidian, a link names
// the first heading with its words, whatever their case and punctuation, and "A#B" names B below A.
// An anchor such as "#my-heading", as GitHub makes them, is followed too.
class HeadingLinks {
 public:
  // The same headings, with their old texts and their new ones.
  HeadingLinks(std::vector<Heading> before, std::vector<Heading> after);

  // For what follows a link's first '#'. Nullopt if that can stay. Refuses (kConstraint) if no link
  // could name its heading any more.
  std::optional<std::string> Follow(std::string_view link) const;

 private:
  struct Outline {
    explicit Outline(std::vector<Heading> all);
    // The heading that each part names. Empty if one of them names none.
    std::vector<size_t> Find(const std::vector<std::string>& parts) const;

    std::vector<Heading> headings;
    std::unordered_map<std::string, std::vector<size_t>> by_words;
    std::unordered_map<std::string, size_t> by_anchor;
  };

  Outline before_;
  Outline after_;
};

}  // namespace datanotes
