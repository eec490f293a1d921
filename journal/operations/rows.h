#pragma once

#include <optional>
#include <vector>

#include "journal/draft/edits.h"
#include "journal/operations/placement.h"

// INSERT, UPDATE and DELETE of one row, with all that follows from it: defaults, identities,
// generated and inverse columns, the file's name, and the links to it.
namespace datanotes {

// What SQL gave, not yet converted. Nullopt leaves a value alone, as NULL also does on insert.
struct RowValues {
  std::vector<std::optional<Cell>> cells;  // One for each column.
  std::optional<Cell> path;
  std::optional<Cell> body;
  // The state from which SQL computed them, if earlier rows of the statement may have changed it.
  const Snapshot* read = nullptr;
};

enum class OnConflict : bool { kRefuse, kReplace };

// Gives the row's note. With kReplace, a row that has one of the unique values is updated instead.
NoteId InsertRow(Edits& edits, const Table& table, const RowValues& values, OnConflict conflict);

// With kReplace, another row that has one of the new unique values is deleted.
void UpdateRow(Edits& edits, NoteId note, const RowValues& values, OnConflict conflict);

// Moves the note, unchanged, into its table's archive.
void DeleteRow(Edits& edits, NoteId note);

// Sets each of `values` that is given and leaves the file's name alone. Keeps generated columns in
// step, and gives a row without an id of its own one.
void SetCells(Edits& edits, NoteId note, const std::vector<std::optional<Cell>>& values);

}  // namespace datanotes
