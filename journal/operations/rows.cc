#include "journal/operations/rows.h"

#include <string>

#include "base/path.h"
#include "journal/operations/cells.h"
#include "journal/operations/move.h"
#include "journal/operations/row_write.h"

namespace datanotes {
namespace {

NoteRef WritableRow(const Snapshot& snapshot, NoteId note) {
  const auto row = snapshot.Find(note);
  if (!row || row->table() == kNoTable) {
    Fail(Code::kConstraint, "the row was deleted while the statement ran; run it again");
  }
  RequireWritableTable(*snapshot.TableOf(*row));
  return *row;
}

}  // namespace

void UpdateRow(Edits& edits, NoteId note, const RowValues& values, OnConflict conflict) {
  const NoteRef row = WritableRow(edits.now(), note);
  WriteRow(edits, note, ConvertUpdate(edits.now(), row, values), conflict);
}

void DeleteRow(Edits& edits, NoteId note) {
  const NoteRef row = WritableRow(edits.now(), note);
  const std::string stem = JoinPath(edits.now().TableOf(row)->archive, NoteNameOf(row.path()));
  edits.Change(note, FreeNotePath(edits.now(), stem), WritableText(edits.now(), row));
}

void SetCells(Edits& edits, NoteId note, const std::vector<std::optional<Cell>>& values) {
  const NoteRef row = *edits.now().Find(note);
  const Table& table = *edits.now().TableOf(row);
  if (WriteProperties(edits, note, EditsOf(table, ChangedValues(edits.now(), row, values)))) {
    CompleteIdentities(edits, note);
  }
  KeepGeneratedInStep(edits, note);
}

}  // namespace datanotes
