#pragma once

#include <string>
#include <string_view>

#include "vault/markdown/markdown.h"

// A link's target, from and to the way in which it is written at `place`.
namespace datanotes {

std::string DecodeTarget(std::string_view text, const markdown::Target& place);
std::string EncodeTarget(std::string_view target, const markdown::Target& place);

}  // namespace datanotes
