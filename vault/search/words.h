#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

// What a search takes for a word. A change here must raise the layout in journal/search/part.cc.
namespace datanotes {

// A run of letters and digits, or one symbol such as an emoji. Where a script leaves no spaces, a
// word starts at each character, and is that character with the next, if its run has one.
struct Word {
  std::string_view folded;  // Without case and accents, and with no ASCII but letters and digits.
  size_t begin = 0;         // Offsets into the text.
  size_t end = 0;
  bool unspaced = false;
};

// Visits each in order, until `visit` returns false. Bytes that are not UTF-8 part words.
void ForEachWord(std::string_view text, const std::function<bool(const Word&)>& visit);

// That of the tables by which words are folded.
std::string UnicodeVersion();

}  // namespace datanotes
