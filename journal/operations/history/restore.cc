
#include <array>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/path.h"
#include "base/progress.h"
#include "journal/history/past.h"
#include "journal/operations/cells.h"
#include "journal/operations/history/history_operations.h"
#include "journal/operations/history/past_table.h"
#include "journal/operations/history/rewind.h"
#include "journal/operations/inverse.h"
#include "journal/operations/row_write.h"
#include "journal/operations/tables/metastore_edit.h"
#include "journal/store/log.h"

namespace datanotes {
namespace {

void RestoreDefinition(Edits& edits, TableId id, const PastTable& past) {
  const Snapshot now = edits.now();
  const Table* present = now.catalog().Find(id);
  const yaml::Path& location = past.today().location;
  const std::string& old = past.schema().text;
  // A dropped table goes back to its place among the others, if nothing else has changed.
  const bool only_dropped =
      present == nullptr && WithTableDropped(past.schema(), past.today()) == now.schema().text;
  std::string text =
      now.schema().path.empty() ? EditableMetastore(now.schema()) : past.WithoutLaterRenames(now);
  ProposeMetastore(edits, only_dropped ? old : yaml::Copy(text, location, old, location));
  for (const ColumnRename& rename : past.later_renames()) {
    edits.NoteRename(id, rename.to, rename.from);
  }
  // It followed the database's setting then, and that is off today.
  const Table& restored = *edits.now().catalog().Find(id);
  if (!restored.history && present != nullptr && present->history) {
    text = yaml::Set(edits.now().schema().text, PathIn(restored, {"options", "history"}), true);
    ProposeMetastore(edits, std::move(text));
  }
}

// A row of a table that has been renamed since lies in the new name's folder, and claims that name.
Former FormerRow(const Snapshot& snapshot, const NoteRef& row, const PastTable& past) {
  std::string path(row.path());
  std::string text =
      AboutNote(path, [&] { return RenameKeys(snapshot.Text(row), past.base_renames()); });
  const uint64_t origin = OriginOf(row.header().origin, path);
  if (past.then().full_name == past.today().full_name)
    return {row.id(), path, std::move(text), origin};
  if (IsUnder(path, past.then().folder)) {
    path = JoinPath(past.today().folder, RelativePath(path, past.then().folder));
  }
  if (!row.claim().empty()) {
    text =
        AboutNote(path, [&] { return EditProperties(text, std::array{ClaimEdit(past.today())}); });
  }
  return {row.id(), std::move(path), std::move(text), origin};
}

// The columns whose other side lies in another table, which the restore must keep in step.
std::vector<size_t> MirroredColumns(const Table& table) {
  std::vector<size_t> columns;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].inverse && table.columns[i].ref != &table) columns.push_back(i);
  }
  return columns;
}

// Has the row's partners let go of it, and archives it unchanged.
void ArchiveLaterRow(Edits& edits, const NoteRef& row, const std::vector<size_t>& mirrored) {
  if (!mirrored.empty()) {
    const Snapshot linked = edits.now();
    edits.Change(row.id(), row.path(), NewNote(std::array{ClaimEdit(*linked.TableOf(row))}, ""));
    MirrorLinks(edits, linked, row.id(), mirrored);
    edits.Change(row.id(), row.path(), linked.Text(row));
  }
  DeleteRow(edits, row.id());
}

}  // namespace

Operation RestoreTable(Edits& edits, const Version& version) {
  const Snapshot start = edits.now();
  const PastTable past(start, version);
  RequireWritableTable(past.today());
  const std::string summary =
      fmt::format("restore {} to version {}", past.today().full_name, version.number);

  std::unordered_set<NoteId> kept;
  std::vector<Former> changed;
  Conflicts conflicts;
  const std::vector<NoteRef> rows = RowsAt(start, version);
  for (const NoteRef& row : rows) {
    Report("reading history", kept.size(), rows.size());
    kept.insert(row.id());
    const auto note = start.Find(row.id());
    if (note && note->header().state == row.header().state) continue;
    if (note && note->kind() != NoteKind::kNote) {
      conflicts.emplace(note->path(), kTextWouldBeLost);
    } else {
      changed.push_back(FormerRow(start, row, past));
    }
  }

  RestoreDefinition(edits, version.table, past);
  const Snapshot redefined = edits.now();
  const std::vector<size_t> mirrored = MirroredColumns(*redefined.catalog().Find(version.table));
  for (const NoteRef& row : redefined.Rows(version.table)) {
    if (!kept.contains(row.id())) ArchiveLaterRow(edits, row, mirrored);
  }
  FindTakenPaths(edits.now(), changed, conflicts);
  RefuseConflicts(conflicts, summary, "move or mend what is in the way, and try again");

  Rewind rewind(edits, FindCommit(start.store(), version.commit).value_or(Commit()));
  rewind.PutBack(changed);
  for (const Former& row : changed) {
    if (mirrored.empty()) continue;
    RequireStillRow(edits.now(), row.note, *redefined.catalog().Find(version.table));
    MirrorLinks(edits, redefined, row.note, mirrored);
  }
  rewind.ExcuseOldProblems();
  return {.op = "restore_table",
          .summary = summary,
          .answer = RevisionUsed({.id = version.commit, .at = version.at})};
}

}  // namespace datanotes
