#include "vault/yaml/source.h"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "vault/yaml/lines.h"

namespace datanotes::yaml {
namespace {

// NEL, LS and PS are line breaks to libyaml, but text to YAML 1.2 and to people. Each mask is one
// of the noncharacters that Unicode keeps for such inner use.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kMasks{
    {{"\xC2\x85", "\xEF\xB7\x90"},
     {"\xE2\x80\xA8", "\xEF\xB7\x91"},
     {"\xE2\x80\xA9", "\xEF\xB7\x92"}}};
constexpr std::string_view kBackslashMask = "\xEF\xB7\x93";
constexpr size_t kEscapeSize = 6;  // Of \uD83C.

std::string Replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::vector<Splice> splices;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from, at + 1)) {
    splices.push_back({at, at + from.size(), std::string(to)});
  }
  return ApplySplices(text, std::move(splices));
}

// The character that `text` starts with, if that is a pair of escaped surrogates.
std::optional<std::string> SurrogatePair(std::string_view text) {
  const std::string quoted = fmt::format("\"{}\"", text.substr(0, 2 * kEscapeSize));
  const Json json = Json::parse(quoted, nullptr, /*allow_exceptions=*/false);
  if (!json.is_string()) return std::nullopt;
  std::string character = json.get<std::string>();
  const bool astral = character.size() == 4 && static_cast<unsigned char>(character[0]) >= 0xF0;
  return astral ? std::optional(std::move(character)) : std::nullopt;
}

std::string DecodeMaskedPairs(std::string_view scalar) {
  constexpr size_t kMaskedSize = 2 * (kBackslashMask.size() + kEscapeSize - 1);
  std::vector<Splice> splices;
  for (size_t at = scalar.find(kBackslashMask); at != std::string_view::npos;
       at = scalar.find(kBackslashMask, at + 1)) {
    if (auto character =
            SurrogatePair(Replaced(scalar.substr(at, kMaskedSize), kBackslashMask, "\\"))) {
      splices.push_back({at, at + kMaskedSize, std::move(*character)});
    }
  }
  return ApplySplices(scalar, std::move(splices));
}

}  // namespace

Source::Source(std::string_view text, size_t begin)
    : text_(text), begin_(begin), ascii_(IsAscii(text.substr(begin))), offset_(begin) {
  if (ascii_) return;
  for (const auto& [real, mask] : kMasks) {
    if (input().find(real) != std::string_view::npos) masked_ = Replaced(input(), real, mask);
  }
}

bool Source::MaskNewerYaml() {
  const std::string_view text = input();
  std::vector<Splice> splices;
  for (size_t at = 0; at < text.size(); at = NextLine(text, at)) {
    if (text[at] != '\t' || !EndsLine(text, at)) continue;
    const size_t end = SkipSpaces(text, at);
    splices.push_back({at, end, std::string(end - at, ' ')});
  }
  for (size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
    if (At(text, at + 1) != 'u' || !SurrogatePair(text.substr(at))) continue;
    splices.push_back({at, at + 1, std::string(kBackslashMask)});
    at += kEscapeSize;
    splices.push_back({at, at + 1, std::string(kBackslashMask)});
  }
  if (splices.empty()) return false;
  masked_ = ApplySplices(text, std::move(splices));
  return true;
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
  if (written.find("\\u") == std::string_view::npos) return;
  scalar =
      written.starts_with('"') ? DecodeMaskedPairs(scalar) : Replaced(scalar, kBackslashMask, "\\");
}

}  // namespace datanotes::yaml
