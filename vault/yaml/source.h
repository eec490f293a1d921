#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace datanotes::yaml {

// The text that libyaml is given, and the way back from its answers to the text as written. What
// it would misread is masked, character for character.
class Source {
 public:
  // Covers `text` from the offset `begin`. `text` must outlive the source.
  Source(std::string_view text, size_t begin);

  std::string_view input() const { return masked_.empty() ? text_.substr(begin_) : masked_; }

  // Masks what YAML 1.2 allows and libyaml refuses: a blank or comment line that starts with a tab,
  // and a character escaped as in JSON, by a pair of surrogates. False if there is none.
  bool MaskNewerYaml();

  // Blots out the inside of each [[link]] that stands where a value may, and gives their number.
  size_t MaskLinks();

  // The byte offset of one of libyaml's marks, which count characters. Cheap near the last one.
  size_t OffsetOf(size_t mark);

  // Restores what was masked in a scalar, given its text as written.
  void Unmask(std::string& scalar, std::string_view written) const;

 private:
  std::string_view text_;
  size_t begin_;
  bool ascii_;
  std::string masked_;  // Empty if nothing is masked.
  size_t mark_ = 0;
  size_t offset_;
};

}  // namespace datanotes::yaml
