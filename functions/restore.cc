// Acting on history: clone, restore and undo.

#include <string_view>

#include "functions/families.h"
#include "functions/if_exists.h"
#include "journal/history/past.h"
#include "journal/history/revisions.h"
#include "journal/operations/history/history_operations.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

Version PointOf(const Snapshot& snapshot, const Arguments& arguments, std::string_view table) {
  return GetPoint(snapshot, TableWithHistory(snapshot, arguments.Text(table)),
                  arguments.Get("point"));
}

Operation CallCloneTable(Edits& edits, const Arguments& arguments) {
  CloneRequest request{.source = edits.now().catalog().Identify(arguments.Text("source")),
                       .target = arguments.Text("target"),
                       .copy_rows = arguments.Flag("copy_rows", true)};
  if (arguments.Has("point")) request.version = PointOf(edits.now(), arguments, "source");
  const Catalog& catalog = edits.before().catalog();
  const QualifiedName source = QualifiedName::Of(catalog.NameOf(request.source));
  const QualifiedName target = QualifyName(catalog.schema(), request.target, &source);
  if (target.Full() == source.Full() && arguments.Flag("replace")) {
    Fail(Code::kInvalid, "{} cannot be replaced by its own clone; use restore_table",
         source.Full());
  }
  return MakeTable(edits, arguments, "clone_table", target,
                   [&] { return CloneTable(edits, request); });
}

Operation CallRestoreTable(Edits& edits, const Arguments& arguments) {
  return RestoreTable(edits, PointOf(edits.now(), arguments, "table"));
}

OnRewindConflict ConflictOption(const Arguments& arguments) {
  return arguments.Flag("skip_conflicts") ? OnRewindConflict::kSkip : OnRewindConflict::kRefuse;
}

Operation CallRestoreNote(Edits& edits, const Arguments& arguments) {
  const Commit revision = GetRevision(edits.now(), arguments.Get(kAsOf));
  return RestoreNote(edits, arguments.Text("path"), revision);
}

Operation CallRestoreDatabase(Edits& edits, const Arguments& arguments) {
  const Commit revision = GetRevision(edits.now(), arguments.Get(kAsOf));
  return RestoreDatabase(edits, revision, ConflictOption(arguments));
}

Operation CallUndoMigration(Edits& edits, const Arguments& arguments) {
  const Commit commit = CommitToUndo(edits.now(), arguments.Get("migration_id"));
  return UndoCommit(edits, commit, ConflictOption(arguments), kUndoMigration);
}

// It writes as the others do, but must know its connection.
Value CallUndo(Session& session, const Arguments& arguments) {
  return Dump(
      session.transaction().CallFunction({arguments.Flag("dry_run"), false}, [&](Edits& edits) {
        const Database& database = session.database();
        const Commit commit =
            OwnCommitToUndo(edits.now(), database.migrations(), database.draft()->undoes);
        return UndoCommit(edits, commit, ConflictOption(arguments), kUndo);
      }));
}

}  // namespace

void AddRestoreFunctions(Functions& functions) {
  functions.writers.push_back(
      {.declaration = {.name = "clone_table",
                       .required = {"source", "target"},
                       .optional = {"point"},
                       .options = {"copy_rows", "if_not_exists", "replace"},
                       .summary =
                           "Copies a table, as it is or as it was at a version or timestamp, "
                           "into a new one. The copied rows get new ids.",
                       .example = "SELECT clone_table('film', 'film_before', 2);"},
       .call = CallCloneTable});
  functions.writers.push_back(
      {.declaration = {.name = "restore_table",
                       .required = {"table", "point"},
                       .summary =
                           "Makes a table's rows and definition as they were at a version or "
                           "timestamp, as a new version. Later rows are archived.",
                       .example = "SELECT restore_table('film', 1);"},
       .call = CallRestoreTable});
  functions.writers.push_back(
      {.declaration = {.name = "restore_note",
                       .required = {"path", kAsOf},
                       .summary = "Gives a note the bytes that it had at a revision or timestamp, "
                                  "whether it is a row or not, deleted or not.",
                       .example = "SELECT restore_note('datanotes/main/public/film/Nosferatu.md', "
                                  "3) ->> 'notes_changed';"},
       .call = CallRestoreNote});
  functions.writers.push_back(
      {.declaration = {.name = "restore_database",
                       .required = {kAsOf},
                       .options = {"skip_conflicts"},
                       .summary = "Makes every note and the metastore as they were at a revision "
                                  "or timestamp, as one commit. Later notes go to .trash/.",
                       .example =
                           "SELECT restore_database(datanotes_revision() - 1) ->> 'revision';"},
       .call = CallRestoreDatabase});
  functions.scalars.push_back(
      {.declaration =
           {.name = "undo",
            .options = {"skip_conflicts", "dry_run"},
            .summary =
                "Takes back this connection's newest commit that is no undo and is not undone.",
            .example = "DELETE FROM film;\nSELECT undo() ->> 'files_moved';"},
       .access = Access::kTrusted,
       .call = CallUndo});
  functions.writers.push_back(
      {.declaration =
           {.name = "undo_migration",
            .required = {"migration_id"},
            .options = {"skip_conflicts"},
            .summary = "Takes back one commit, given its migration's id or its revision, and keeps "
                       "later edits of other keys.",
            .example =
                "SELECT undo_migration((SELECT migration_id FROM list_migrations LIMIT 1));"},
       .call = CallUndoMigration});
}

}  // namespace datanotes
