#include "vault/yaml/source.h"

#include <array>
#include <utility>
#include <vector>

#include "vault/yaml/lines.h"

namespace datanotes::yaml {
namespace {

// NEL, LS and PS, each with one of the noncharacters that Unicode keeps for such inner use.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kMasks{
    {{"\xC2\x85", "\xEF\xB7\x90"},
     {"\xE2\x80\xA8", "\xEF\xB7\x91"},
     {"\xE2\x80\xA9", "\xEF\xB7\x92"}}};

bool IsContinuation(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

std::string Replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::vector<Splice> splices;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from, at + 1)) {
    splices.push_back({at, at + from.size(), std::string(to)});
  }
  return ApplySplices(text, std::move(splices));
}

}  // namespace

Source::Source(std::string_view text, size_t begin) : text_(text), begin_(begin), offset_(begin) {
  unsigned char bits = 0;
  for (const char c : input()) bits |= static_cast<unsigned char>(c);
  ascii_ = bits < 0x80;
  if (ascii_) return;
  for (const auto& [real, mask] : kMasks) {
    if (input().find(real) != std::string_view::npos) masked_ = Replaced(input(), real, mask);
  }
}

size_t Source::MaskLinks() {
  const std::string_view text = input();
  std::vector<Splice> splices;
  for (size_t at = text.find("[["); at != std::string_view::npos; at = text.find("[[", at + 1)) {
    if (At(text, at + 2) == '[') continue;
    const size_t end = text.find_first_of("[]\r\n", at + 2);
    if (end == std::string_view::npos || text.substr(end, 2) != "]]") continue;
    const char before = At(text, SkipSpacesBack(text, at) - 1);
    if (std::string_view(":-[,").find(before) == std::string_view::npos) continue;
    Splice blot{.begin = at + 2, .end = end};
    for (const char c : text.substr(blot.begin, end - blot.begin)) {
      if (!IsContinuation(c)) blot.text += 'x';
    }
    splices.push_back(std::move(blot));
  }
  const size_t count = splices.size();
  if (count > 0) masked_ = ApplySplices(text, std::move(splices));
  return count;
}

size_t Source::OffsetOf(size_t mark) {
  if (ascii_) return begin_ + mark;
  for (; mark_ < mark && offset_ < text_.size(); ++mark_) {
    ++offset_;
    while (IsContinuation(At(text_, offset_))) ++offset_;
  }
  for (; mark_ > mark; --mark_) {
    --offset_;
    while (IsContinuation(text_[offset_])) --offset_;
  }
  return offset_;
}

void Source::Unmask(std::string& scalar, std::string_view written) const {
  if (masked_.empty()) return;
  for (const auto& [real, mask] : kMasks) {
    if (written.find(real) != std::string_view::npos) scalar = Replaced(scalar, mask, real);
  }
}

}  // namespace datanotes::yaml
