#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vault/note/fences.h"
#include "vault/yaml/node.h"

// Telling a front matter's entries apart by their lines alone, where YAML cannot.
namespace datanotes {

inline constexpr int kFirstYamlLine = 2;

struct FrontMatter {
  // Every entry as written, repeated keys too. A broken one is a key, which may be empty, and a
  // null value that ends where the entry does. That value's one child is the entry's text, for
  // the sake of its links.
  yaml::Node map;
  std::vector<std::string> faults;  // One for each entry, or none at all if no entry is broken.
  std::optional<Problem> flaw;

  bool IsBroken(size_t entry) const { return !faults.empty() && !faults[entry].empty(); }
};

// Reads a front matter that does not parse as a whole, so that each fault costs only its entry. It
// runs from the offset `begin` to the end of `yaml`.
FrontMatter ReadEntryByEntry(std::string_view yaml, size_t begin);

}  // namespace datanotes
