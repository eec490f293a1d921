#pragma once

#include <span>

#include "journal/draft/edits.h"

namespace datanotes {

// Makes the rows that these columns of a written row name link back to it, and those that they
// named in `before` no longer do. A partner with room for one link leaves its former partner.
void MirrorLinks(Edits& edits, const Snapshot& before, NoteId note,
                 std::span<const size_t> columns);

}  // namespace datanotes
