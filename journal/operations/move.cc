#include "journal/operations/move.h"

#include <unordered_set>
#include <vector>

#include "base/path.h"
#include "base/progress.h"
#include "journal/links/link_text.h"
#include "journal/links/resolve.h"
#include "journal/operations/cells.h"
#include "journal/operations/keep_links.h"
#include "vault/note/file_name.h"

namespace datanotes {
namespace {

// A file that lies where another is going is lifted out first.
void MoveTogether(Edits& edits, const std::vector<Move>& moves) {
  const Snapshot before = edits.now();
  std::unordered_set<NoteId> moving;
  for (const Move& move : moves) moving.insert(move.note);
  for (const Move& move : moves) {
    CheckInterrupt();
    const auto occupant = edits.now().AtPath(move.to);
    if (occupant && occupant->id() != move.note && moving.contains(occupant->id())) {
      edits.Erase(occupant->id());
    }
    edits.Move(before.Find(move.note).value(), move.to);
    moving.erase(move.note);
  }
}

void FollowMoves(Edits& edits, const Snapshot& before, const std::vector<Move>& moves) {
  std::vector<NoteId> moved;
  moved.reserve(moves.size());
  for (const Move& move : moves) moved.push_back(move.note);
  Resolver then(before);
  KeepLinks(edits, before, moved, [&](Resolver& now, const NoteRef& holder, const Link& link) {
    const NoteRef was = before.Find(holder.id()).value();
    const auto meaning = MeaningOf(then, was, link);
    return meaning ? NewTarget(now, holder, link, meaning)
                   : NewUnlistedTarget(edits.files(), was.path(), holder.path(), link);
  });
}

// Where a note spells out its `identity: filename`, the entry follows the file. In an adopted
// folder, an entry that says something else is the user's own.
void KeepNameInStep(Edits& edits, NoteId note, std::string_view old_name) {
  const NoteRef row = *edits.now().Find(note);
  const Table* table = edits.now().TableOf(row);
  if (table == nullptr || NoteNameOf(row.path()) == old_name) return;
  for (size_t i = 0; i < table->columns.size(); ++i) {
    const Column& column = table->columns[i];
    if (column.identity != Identity::kFilename) continue;
    const std::string front = edits.now().Front(row);
    const Note parsed = ParseNote(front);
    const Property* entry = parsed.Find(column.name);
    if (entry == nullptr || (table->folder_chosen && entry->value.scalar != old_name)) continue;
    WriteProperties(edits, note, std::vector{EditOf(column, row.cell(i))});
  }
}

}  // namespace

void MoveNotes(Edits& edits, std::span<const Move> moves) {
  const Snapshot before = edits.now();
  std::vector<Move> real;
  for (const Move& move : moves) {
    if (before.Find(move.note)->path() != move.to) real.push_back(move);
  }
  if (real.empty()) return;
  MoveTogether(edits, real);
  FollowMoves(edits, before, real);
  for (const Move& move : real) {
    KeepNameInStep(edits, move.note, NoteNameOf(before.Find(move.note)->path()));
    KeepGeneratedInStep(edits, move.note);
  }
}

void MoveToGivenPath(Edits& edits, const NoteRef& note, const std::string& path) {
  MoveNotes(edits, std::vector{Move{note.id(), path}});
  RequireMoved(edits.now(), note, path);
}

void RequireMoved(const Snapshot& now, const NoteRef& was, const std::string& path) {
  if (path == was.path() || now.Find(was.id())->path() != was.path()) return;
  RefuseNote(was.path(),
             "the new path differs only in the case of a folder, which Windows and macOS "
             "take for the same one; rename the folder by hand");
}

std::string FreeNotePath(const Snapshot& snapshot, std::string_view stem, NoteId self) {
  return FreePath(stem, [&](const std::string& path) {
    const auto file = snapshot.AtPath(path);
    return file ? file->id() != self : snapshot.AtPath(StubOf(path)).has_value();
  });
}

}  // namespace datanotes
