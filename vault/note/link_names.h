#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// How a link's target compares with a file's name.
namespace datanotes {

// As in Obsidian: in lower case and one Unicode form, with a no-break space as a plain one. Unlike
// Fold, it keeps "Maße" and "Masse" apart.
std::string LowerName(std::string_view name);

// The coarser form by which names are looked up: the same wherever LowerName or Fold is.
std::string LookupName(std::string_view name);
bool SameLookupName(std::string_view a, std::string_view b);
uint64_t LookupDigest(std::string_view name, uint64_t seed);

}  // namespace datanotes
