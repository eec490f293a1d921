#pragma once

#include <cstddef>
#include <cstdint>

#include "journal/items/extractor.h"

namespace datanotes {

enum class ItemKind : uint8_t {
  kTags,
  kTasks,
  kHeadings,
  kFields,
  kLinks,        // From what the snapshot holds, so it reads no text.
  kLinksInFull,  // The same rows, with further columns for which it does.
};
inline constexpr size_t kItemKinds = 6;

const Extractor& ExtractorOf(ItemKind kind);

}  // namespace datanotes
