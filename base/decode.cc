#include "base/decode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "base/text.h"

namespace datanotes {
namespace {

std::string FromUtf16(std::string_view bytes, bool big_endian) {
  constexpr int32_t kHighSurrogates = 0xD800;
  constexpr int32_t kLowSurrogates = 0xDC00;
  constexpr int32_t kSurrogateCount = 0x400;
  const auto unit = [&](size_t at) {
    const int32_t first = static_cast<unsigned char>(bytes[at]);
    const int32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first * 256 + second : second * 256 + first;
  };
  const auto is_among = [](int32_t c, int32_t first) {
    return c >= first && c < first + kSurrogateCount;
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    int32_t c = unit(at);
    if (is_among(c, kHighSurrogates) && at + 3 < bytes.size() &&
        is_among(unit(at + 2), kLowSurrogates)) {
      at += 2;
      c = 0x10000 + (c - kHighSurrogates) * kSurrogateCount + (unit(at) - kLowSurrogates);
    }
    AppendCharacter(text, utf8proc_codepoint_valid(c) ? c : 0xFFFD);
  }
  return text;
}

std::string WithStrayBytesAsLatin1(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t valid = std::min(FindInvalidUtf8(bytes), bytes.size());
    text += bytes.substr(0, valid);
    if (valid == bytes.size()) break;
    AppendCharacter(text, static_cast<unsigned char>(bytes[valid]));
    bytes.remove_prefix(valid + 1);
  }
  return text;
}

}  // namespace

void AppendCharacter(std::string& text, int32_t character) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(character, bytes.data()));
}

std::string GuessUtf8(std::string_view bytes) {
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  std::string text = big_endian || bytes.starts_with("\xFF\xFE")
                         ? FromUtf16(bytes.substr(2), big_endian)
                         : WithStrayBytesAsLatin1(bytes);
  std::erase(text, '\0');
  return text;
}

}  // namespace datanotes
