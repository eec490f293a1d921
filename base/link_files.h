#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace datanotes {

// The files that are no notes, and yet hold links. Their texts are kept, so that a move can carry
// those links in the same commit.
enum class LinkFile : uint8_t { kMarkdown, kMdx, kCanvas, kBase };

// By its extension. Nullopt for a note, and for any other attachment.
std::optional<LinkFile> LinkFileAt(std::string_view path);

}  // namespace datanotes
