#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace datanotes {

bool IsAscii(std::string_view text);

// The form in which names compare: case-folded and NFC. Text that is not UTF-8 folds as ASCII.
std::string Fold(std::string_view text);
bool SameName(std::string_view a, std::string_view b);

// The offset of the first byte that is not UTF-8, or npos.
size_t FindInvalidUtf8(std::string_view text);

// The longest prefix of at most `bytes` bytes that splits no character.
std::string_view CutUtf8(std::string_view text, size_t bytes);

// Without ASCII white space at either end.
std::string_view Trim(std::string_view text);
// The same without whatever else leaves no mark: other spaces, and characters of no width.
std::string_view TrimUnseen(std::string_view text);

// Negative unless `text` starts with a character in UTF-8.
int32_t FirstCodePoint(std::string_view text);

// A fast checksum. The store keeps these, so the function may never change.
uint64_t Digest(std::string_view bytes, uint64_t seed = 0);
// The same of Fold(text).
uint64_t FoldedDigest(std::string_view text, uint64_t seed);

}  // namespace datanotes
