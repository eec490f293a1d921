#pragma once

#include <span>

#include "journal/operations/move.h"

namespace datanotes {

// Moves files of any kind to paths that the user chose, with the folders that they leave empty.
// Links follow, a row stays in its table, and a note that becomes a row obeys its rules.
void MoveFiles(Edits& edits, std::span<const Move> moves);

}  // namespace datanotes
