#pragma once

#include "journal/store/store.h"

namespace datanotes {

// Frees each text that no state and no metastore holds. The others keep their ids. Call it inside
// Store::Write, while no commit is prepared.
void FreeUnusedTexts(Store& store);

}  // namespace datanotes
