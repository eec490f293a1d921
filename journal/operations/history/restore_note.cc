#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/link_files.h"
#include "base/path.h"
#include "journal/history/note_changes.h"
#include "journal/history/past_vault.h"
#include "journal/links/resolve.h"
#include "journal/operations/cells.h"
#include "journal/operations/history/history_operations.h"
#include "journal/operations/history/rewind.h"
#include "journal/operations/inverse.h"
#include "journal/store/log.h"

namespace datanotes {
namespace {

// The note that had the path then comes first, unless it lives on elsewhere while the one that has
// it today has a past of its own.
State StateToRestore(const Snapshot& snapshot, const std::string& path, const Commit& revision) {
  const auto there = StateAtPath(snapshot, revision, path);
  if (there) {
    const auto note = snapshot.Find(there->note);
    if (!note || IsArchived(snapshot, *note) || !snapshot.AtExactPath(path)) return *there;
  }
  for (const NoteId note : NotesMeantBy(snapshot, path)) {
    if (const auto state = StateOfNote(snapshot, revision, note)) return *state;
  }
  if (there) return *there;
  if (WasErased(snapshot.store(), path)) {
    Fail(Code::kInvalid, "'{}' has been erased, so its text was not kept", path);
  }
  Fail(Code::kInvalid,
       "history has no text of '{}' at revision {}, of {}: it was not there, or was first seen "
       "later; note_history lists its revisions",
       path, revision.id, FormatInstant(revision.at));
}

void MirrorRestoredLinks(Edits& edits, NoteId note) {
  const Table* table = edits.now().TableOf(edits.now().Find(note).value());
  if (table == nullptr) return;
  RequireWritableTable(*table);
  std::vector<size_t> columns(table->columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  MirrorLinks(edits, edits.before(), note, columns);
}

}  // namespace

Operation RestoreNote(Edits& edits, std::string_view wanted, const Commit& revision) {
  const Snapshot& start = edits.before();
  const std::string path = KnownSpelling(start, SafePath(wanted));
  if (!IsNotePath(path) && !LinkFileAt(path)) {
    Fail(Code::kInvalid,
         "'{}' is not the path of a note, which ends in .md; history keeps no attachment's bytes",
         path);
  }
  const State old = StateToRestore(start, path, revision);
  Former former{old.note, path, KeptText(start, old), OriginOf(old.origin, old.path)};
  if (const auto today = start.AtExactPath(path)) {
    if (today->header().digest == 0) RefuseNote(path, kTextWouldBeLost);
    // A note that was moved over this one gives way, and can be restored in its turn.
    if (!start.Find(old.note) && StateOfNote(start, revision, today->id())) {
      edits.Erase(today->id());
    } else {
      former.note = today->id();
    }
    if (today->id() == old.note && old.table != kNoTable && IsArchived(start, *today)) {
      former.path = old.path;
    }
  } else if (const auto moved = start.Find(old.note); moved && moved->header().digest == 0) {
    RefuseNote(moved->path(), kTextWouldBeLost);
  }

  Rewind rewind(edits, revision);
  rewind.PutBackExactly(former);
  MirrorRestoredLinks(edits, former.note);
  rewind.ExcuseOldProblems();
  Operation operation{
      .op = "restore_note",
      .summary = fmt::format("restore {} to revision {}", *former.path, revision.id),
      .answer = RevisionUsed(revision)};
  operation.answer["path"] = *former.path;
  return operation;
}

}  // namespace datanotes
