#pragma once

#include <charconv>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace datanotes {

bool IsAscii(std::string_view text);

// The form in which names compare: case-folded and NFC. Text that is not UTF-8 folds as ASCII.
std::string Fold(std::string_view text);
bool SameName(std::string_view a, std::string_view b);
// That of their Folds.
std::weak_ordering FoldedOrder(std::string_view a, std::string_view b);
// In lower case and NFC. Unlike Fold it keeps the spelling, so "Maße" does not become "masse".
std::string Lower(std::string_view text);

// The offset of the first byte that is not UTF-8, or npos.
size_t FindInvalidUtf8(std::string_view text);

// Whether the byte is of a UTF-8 character, and not its first.
inline bool IsContinuation(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

// The longest prefix of at most `bytes` bytes that splits no character.
std::string_view CutUtf8(std::string_view text, size_t bytes);

// Without ASCII white space at either end.
std::string_view Trim(std::string_view text);
// The same without whatever else leaves no mark: other spaces, and characters of no width.
std::string_view TrimUnseen(std::string_view text);

// What lies between any of the bytes `separators`, trimmed, where that has at least `least` bytes.
std::vector<std::string_view> RunsOf(std::string_view text, std::string_view separators,
                                     size_t least);

// Negative unless `text` starts with a character in UTF-8.
int32_t FirstCodePoint(std::string_view text);
// The bytes of the character that starts `text`.
std::string_view FirstCharacter(std::string_view text);
// Of any script. These take what FirstCodePoint gives.
bool IsWhiteSpace(int32_t character);
bool IsPunctuation(int32_t character);

// The number that all of `text` is, as std::from_chars reads it.
template <typename Number, typename... Base>
std::optional<Number> ParseWhole(std::string_view text, Base... base) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base...);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

// Whether SQLite may take the text for a number, where it is compared with one.
bool MayBeNumeral(std::string_view text);

// A fast checksum. The store keeps these, so the function may never change.
uint64_t Digest(std::string_view bytes, uint64_t seed = 0);
// The same of Fold(text).
uint64_t FoldedDigest(std::string_view text, uint64_t seed);

}  // namespace datanotes
