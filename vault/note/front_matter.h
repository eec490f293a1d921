#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/problem.h"
#include "vault/note/fences.h"
#include "vault/yaml/node.h"

// Reading a note's front matter, with the places that an edit needs.
namespace datanotes {

// Why `text` cannot be read at all: its size or its encoding.
std::optional<Problem> CheckReadable(std::string_view text, const Fences& fences);

// The `table:` key of a note that cannot be read, as far as a glance at its first lines shows it in
// any encoding. It only tells whose problem the note is.
std::string GuessClaim(std::string_view text);

// A note that cannot be read, as UTF-8 that is good enough to see its links: without NULs, and
// taken for Latin-1 if need be. Empty if it is too large.
std::string GuessText(std::string_view text);

struct FrontMatter {
  // Every entry as written, repeated keys too. A broken one is a key, which may be empty, and a
  // null value that ends where the entry does. That value's one child is the entry's text, for
  // the sake of its links.
  yaml::Node map;
  std::vector<std::string> faults;  // One for each entry, or none at all if no entry is broken.
  std::optional<Problem> flaw;

  bool IsBroken(size_t entry) const { return !faults.empty() && !faults[entry].empty(); }
};

// `text` must be readable.
FrontMatter ReadFrontMatter(std::string_view text, const Fences& fences);

}  // namespace datanotes
