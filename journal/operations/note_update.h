#pragma once

#include <optional>

#include "journal/draft/edits.h"

namespace datanotes {

// What SQL gave for a note, row or not. Nullopt leaves a part alone.
struct NoteValues {
  std::optional<Cell> properties;  // The whole front matter, as JSON.
  std::optional<Cell> path;
  std::optional<Cell> body;
  const Snapshot* read = nullptr;  // As in RowValues.
};

// Touches only the entries that differ. A note that is or becomes a row obeys its table's rules.
void UpdateNote(Edits& edits, NoteId note, const NoteValues& values);

}  // namespace datanotes
