#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace datanotes {

// In UTF-8.
void AppendCharacter(std::string& text, int32_t character);

// Bytes of unknown encoding as UTF-8, without NULs. They are UTF-16 if they start with its byte
// order mark; else each byte that is no part of a character in UTF-8 is taken for Latin-1.
std::string GuessUtf8(std::string_view bytes);

}  // namespace datanotes
