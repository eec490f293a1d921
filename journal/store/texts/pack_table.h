#pragma once

#include <memory>
#include <string_view>

#include "journal/store/store.h"
#include "journal/store/texts/pack.h"

// Reading the `packs` table, through the cache.
namespace datanotes {

// A text, and the pack that keeps its bytes alive.
struct HeldText {
  std::shared_ptr<const Pack> pack;
  std::string_view bytes;  // Empty if the text has been collected.
};

// Null if the pack has been collected.
std::shared_ptr<const Pack> LoadPack(Store& store, PackId pack);
HeldText LoadText(Store& store, TextId text);

// The highest id that a pack has had.
PackId LastPack(Store& store);

}  // namespace datanotes
