#include "journal/operations/move_files.h"

#include "base/progress.h"
#include "journal/operations/row_write.h"

namespace datanotes {

void MoveFiles(Edits& edits, std::span<const Move> moves) {
  const Snapshot before = edits.now();
  for (const Move& move : moves) {
    CheckInterrupt();
    const NoteRef file = before.Find(move.note).value();
    if (const Table* table = before.TableOf(file)) {
      RequireWritableTable(*table);
      ClaimForPath(edits, *table, file, move.to);
    }
  }
  MoveNotes(edits, moves);
  for (const Move& move : moves) {
    CheckInterrupt();
    const NoteRef was = before.Find(move.note).value();
    RequireMoved(edits.now(), was, move.to);
    edits.TakeFolderAlong(move.note);
    if (edits.now().Find(move.note).value().table() != was.table()) {
      AdmitIfRow(edits, before, move.note);
    }
  }
}

}  // namespace datanotes
