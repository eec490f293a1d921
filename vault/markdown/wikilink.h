#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace datanotes {

// The parts of [[target#heading|alias]]. The target is empty in a link to the note's own heading.
struct Wikilink {
  std::string_view target;
  std::string_view heading;
  std::string_view alias;
};

// `inner` is what lies between the brackets.
Wikilink SplitWikilink(std::string_view inner);

// Nullopt unless the whole of `text` is one wikilink.
std::optional<Wikilink> ParseWikilink(std::string_view text);

// The size of the [[…]] that starts `text`, or 0. Reads no further than the next "[[" or line.
size_t WikilinkSize(std::string_view text);

}  // namespace datanotes
