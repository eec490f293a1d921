#pragma once

#include <cstddef>
#include <string_view>

#include "vault/note/front_matter.h"
#include "vault/yaml/node.h"

// Telling a front matter's entries apart by their lines alone, where YAML cannot.
namespace datanotes {

inline constexpr int kFirstYamlLine = 2;

// The key with which the line at `at` seems to begin; empty if none. A `loose` one may lack the
// space after its colon.
std::string_view KeyAt(std::string_view text, size_t at, bool loose = false);

// Whether `node` is a map whose keys are all scalars.
bool HasOnlyTextKeys(const yaml::Node& node);

// Reads a front matter that does not parse as a whole, so that each fault costs only its entry. It
// runs from the offset `begin` to the end of `yaml`.
FrontMatter ReadEntryByEntry(std::string_view yaml, size_t begin);

}  // namespace datanotes
