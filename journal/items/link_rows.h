#pragma once

#include "journal/items/extractor.h"

namespace datanotes {

// property, target, target_path
void ExtractLinks(Resolver& resolver, const NoteRef& file, ItemCells& cells);
// The same and line, heading, alias, embed. Those are NULL in a file that cannot be read.
void ExtractLinksInFull(Resolver& resolver, const NoteRef& file, ItemCells& cells);

}  // namespace datanotes
