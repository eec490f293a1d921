#include "journal/operations/move.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_set>
#include <utility>
#include <vector>

#include "journal/operations/cells.h"
#include "journal/operations/link_text.h"
#include "journal/rules/enforce.h"
#include "journal/snapshot/resolve.h"
#include "vault/note/file_name.h"
#include "vault/path.h"
#include "vault/progress.h"
#include "vault/text.h"

namespace datanotes {
namespace {

void MoveUnchanged(Edits& edits, NoteId note, std::string_view to) {
  edits.Change(note, to, WritableText(edits.now(), *edits.now().Find(note)));
}

// A note that lies where another is going steps aside first.
void MoveTogether(Edits& edits, const std::vector<Move>& moves) {
  std::unordered_set<NoteId> moving;
  for (const Move& move : moves) moving.insert(move.note);
  for (const Move& move : moves) {
    Heed();
    const auto occupant = edits.now().AtPath(move.to);
    if (occupant && occupant->id() != move.note && moving.contains(occupant->id())) {
      const std::string aside =
          JoinPath(FolderOf(move.to), "moving " + std::to_string(occupant->id()));
      MoveUnchanged(edits, occupant->id(), FreeNotePath(edits.now(), aside));
    }
    MoveUnchanged(edits, move.note, move.to);
    moving.erase(move.note);
  }
}

// Rewrites the links that the moves have disturbed: those that a moved note holds, those to it, and
// those by its new name, which it may have captured.
void FollowLinks(Edits& edits, const Snapshot& before, const std::vector<Move>& moves) {
  std::unordered_set<std::string> names;
  std::set<NoteId> holders;
  for (const Move& move : moves) {
    holders.insert(move.note);
    for (const std::string_view path :
         {before.Find(move.note)->path(), std::string_view(move.to)}) {
      if (!names.insert(Fold(NoteNameOf(path))).second) continue;
      for (const NoteRef& note : before.LinkingTo(NoteNameOf(path))) holders.insert(note.id());
    }
  }
  LinkKeeper keeper(before, edits.now());
  size_t done = 0;
  for (const NoteId note : holders) {
    Report("following links", done++, holders.size());
    const NoteRef was = *before.Find(note);
    const NoteRef is = *edits.now().Find(note);
    const auto retarget = [&](const Link& link) {
      const bool disturbed =
          was.path() != is.path() || names.contains(Fold(NoteNameOf(link.target)));
      return disturbed ? keeper.NewTarget(was, is, link) : std::nullopt;
    };
    if (std::ranges::none_of(is.links(),
                             [&](const Link& link) { return retarget(link).has_value(); }))
      continue;
    if (is.kind() != NoteKind::kNote) {
      RefuseNote(is.path(),
                 "its links must follow the rename, but " + is.problems().front().message);
    }
    const std::string text = edits.now().Text(is);
    edits.Change(note, is.path(),
                 AboutNote(is.path(), [&] { return RetargetLinks(text, retarget); }));
    KeepGeneratedInStep(edits, note);
  }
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
    if (entry == nullptr || (table->adopted && entry->value.scalar != old_name)) continue;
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
  FollowLinks(edits, before, real);
  for (const Move& move : real) {
    KeepNameInStep(edits, move.note, NoteNameOf(before.Find(move.note)->path()));
    KeepGeneratedInStep(edits, move.note);
  }
}

std::string FreeNotePath(const Snapshot& snapshot, std::string_view stem, NoteId self) {
  return FreePath(stem, [&](const std::string& path) {
    const auto file = snapshot.AtPath(path);
    return file && file->id() != self;
  });
}

}  // namespace datanotes
