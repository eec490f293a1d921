
#include <map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/history/history.h"
#include "journal/history/past_catalog.h"
#include "journal/links/resolve.h"
#include "journal/operations/cells.h"
#include "journal/operations/history/history_operations.h"
#include "journal/operations/history/rewind.h"
#include "journal/operations/move.h"
#include "journal/rules/check.h"
#include "journal/store/collector.h"
#include "journal/store/log.h"
#include "journal/store/migrations.h"
#include "journal/store/texts/texts.h"
#include "vault/note/revert.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

Commit UndoableMigration(const Snapshot& snapshot, const std::string& id) {
  const History history(snapshot);
  auto migration = history.FindMigration(id);
  if (!migration || migration->at < Now() - kUndoDays * kDayMs) {
    Fail(Code::kInvalid, "there is no migration '{}' in the last {} days; see list_migrations",
         CutUtf8(id, 200), kUndoDays);
  }
  if (const auto undo = history.StandingUndo(migration->id)) {
    Fail(Code::kConstraint, "the migration '{}' is already undone; to redo it, undo '{}'", id,
         undo->migration_id);
  }
  if (!migration->undoable) {
    Fail(Code::kConstraint,
         "the migration '{}' can no longer be undone, since its texts were vacuumed; restore_table "
         "goes back to any version that is kept",
         id);
  }
  return *std::move(migration);
}

class Undo {
 public:
  Undo(Edits& edits, Commit migration)
      : edits_(edits), now_(edits.now()), store_(now_.store()), migration_(std::move(migration)) {}

  // False if the migration left the metastore alone.
  bool RevertMetastore() {
    const MetastoreState after = MetastoreAt(store_, migration_.id);
    if (after.commit != migration_.id) return false;
    if (now_.schema().text != ReadText(store_, after.text)) {
      RefuseConflicts({{after.path, "it has changed since"}}, what(),
                      "undo the later changes to it first, or use restore_table");
    }
    const auto catalog = PastCatalog(now_, migration_.id - 1);
    TableIds identities;
    for (const Table& table : catalog->schema().tables) {
      identities[table.full_name] = catalog->IdOf(table);
    }
    edits_.SetMetastore(catalog->schema().text, identities);

    for (const ColumnRename& back :
         now_.catalog().RenamesBetween(migration_.id, migration_.id - 1)) {
      edits_.NoteRename(back.table, back.from, back.to);
      way_back_[back.table].emplace_back(back.from, back.to);
    }
    return true;
  }

  // Has the migration's texts read under the names that their columns have today.
  void FollowLaterRenames() {
    for (const ColumnRename& rename : now_.catalog().RenamesBetween(migration_.id)) {
      later_renames_[rename.table].emplace_back(rename.from, rename.to);
    }
  }

  void PlanNotes() {
    const std::vector<StateChange> changes = ChangesOf(store_, migration_);
    size_t done = 0;
    for (const StateChange& change : changes) {
      Report("undoing", done++, changes.size());
      if (!change.ChangesFile()) continue;
      const auto note = now_.Find(change.note());
      const bool stayed =
          change.before && change.after && change.before->path == change.after->path;
      if (stayed && change.after->kind != NoteKind::kNote &&
          change.before->kind != NoteKind::kNote &&
          (!note || note->header().digest != change.after->digest)) {
        continue;  // Only its links changed, and those follow the notes back.
      }
      const std::string path(note ? note->path()
                                  : (change.after ? change.after : change.before)->path);
      OrConflict(path, [&] {
        Former former = Revert(change, note);
        if (const auto& before = change.before) {
          RequireItsTable(former, *before);
          former.origin = OriginOf(before->origin, before->path);
        }
        notes_.push_back(std::move(former));
      });
    }
    FindTakenPaths(now_, notes_, conflicts_);
  }

  // The rows that the migration did not write must still fit the earlier metastore.
  void PlanOtherRows() {
    std::unordered_set<NoteId> planned;
    for (const Former& former : notes_) planned.insert(former.note);
    const Snapshot reverted = edits_.now();
    now_.ForEach([&](const NoteRef& row) {
      if (row.table() == kNoTable || planned.contains(row.id())) return;
      const std::string path(row.path());
      OrConflict(path, [&] {
        if (CheckClaim(reverted.schema(), path, row.claim())) {
          Fail(Code::kConstraint, "this row of {} would be left without its table",
               now_.TableOf(row)->full_name);
        }
        const auto renames = way_back_.find(row.table());
        if (renames == way_back_.end() || renames->second.empty()) return;
        notes_.push_back({row.id(), path, RenameKeys(now_.Text(row), renames->second)});
      });
    });
  }

  // A row that has come back missed what add_column gave the others while it was away.
  void CompleteReturnedRows() {
    const auto then = PastCatalog(now_, migration_.id);
    for (const Former& former : notes_) {
      const auto was = now_.Find(former.note);
      const auto row = edits_.now().Find(former.note);
      if (!row || row->table() == kNoTable || (was && was->table() == row->table())) continue;
      if (const Table* old = then->Find(row->table())) FillLaterColumns(*row, *old);
    }
  }

  std::string what() const { return fmt::format("undo '{}'", migration_.migration_id); }
  const std::vector<Former>& notes() const { return notes_; }
  const Conflicts& conflicts() const { return conflicts_; }

 private:
  template <typename Plan>
  void OrConflict(const std::string& path, const Plan& plan) {
    try {
      plan();
    } catch (const Error& error) {
      if (error.code() != Code::kConstraint) throw;
      conflicts_.emplace(path, error.what());
    }
  }

  void FillLaterColumns(const NoteRef& row, const Table& old) {
    const Table& table = *now_.catalog().Find(row.table());
    const std::vector<std::string> keys = now_.catalog().KeysAt(table, migration_.id);
    NewValues values(table.columns.size());
    bool grown = false;
    for (size_t i = 0; i < values.size(); ++i) {
      const Column& column = table.columns[i];
      if (old.FindColumn(keys.empty() ? column.name : keys[i])) continue;
      grown = true;
      if (column.default_value.is_null() || !IsNull(row.cell(i)) ||
          HasProblemIn(row.problems(), column))
        continue;
      values[i] = DefaultOf(table, column, now_.schema().config);
    }
    if (!grown) return;
    WriteProperties(edits_, row.id(), EditsOf(table, values));
    KeepGeneratedInStep(edits_, row.id());
  }

  std::string TextOf(const State& state) {
    return RenameKeys(ReadNoteText(store_, state), later_renames_[state.table]);
  }

  // A row that comes back into its table must find it where it was.
  void RequireItsTable(const Former& former, const State& before) const {
    const auto note = now_.Find(former.note);
    if (before.table == kNoTable || (note && note->table() == before.table)) return;
    const Catalog& catalog = edits_.now().catalog();
    const Table* table = TableOf(catalog.schema(), before.path, ClaimOf(ParseNote(former.text)));
    if (table == nullptr || table != catalog.Find(before.table)) {
      Fail(Code::kConstraint, "its table has been dropped, renamed or moved since");
    }
  }

  Former Revert(const StateChange& change, const std::optional<NoteRef>& note) {
    const auto& [before, after] = change;
    if (!after) {
      if (note) Fail(Code::kConstraint, "it has been brought back since");
      if (before->digest == 0) {
        Fail(Code::kConstraint, "it could not be read; move it back from .trash/ by hand");
      }
      return {before->note, before->path, TextOf(*before)};
    }
    if (!note) Fail(Code::kConstraint, "it is gone");
    const bool unedited = note->header().digest == after->digest;
    if (!note->header().has_text() && !unedited && after->kind == NoteKind::kNote) {
      Fail(Code::kConstraint, "it can no longer be read");
    }
    if (after->table != kNoTable && note->table() != after->table) {
      Fail(Code::kConstraint, "it {} since",
           IsArchived(now_, *note) ? "has been deleted" : "has left its table");
    }
    const bool placed = !before || before->path != after->path;
    if (placed && note->path() != after->path) {
      Fail(Code::kConstraint, "it has been moved from '{}' since", after->path);
    }
    if (before && placed && after->kind != NoteKind::kNote &&
        (!unedited || before->digest == after->digest)) {
      return {after->note, before->path, note->header().has_text() ? now_.Text(*note) : ""};
    }
    const std::string text = now_.Text(*note);
    const std::string written = TextOf(*after);
    if (!before) {
      if (text != written) Fail(Code::kConstraint, "it has changed since it was created");
      return {after->note, std::nullopt, ""};
    }
    return {after->note, placed ? before->path : std::string(note->path()),
            RevertEdit({TextOf(*before), written, way_back_[after->table]}, text)};
  }

  Edits& edits_;
  Snapshot now_;  // As the step began.
  Store& store_;
  Commit migration_;
  std::map<TableId, KeyRenames> way_back_;
  std::map<TableId, KeyRenames> later_renames_;
  std::vector<Former> notes_;
  Conflicts conflicts_;
};

}  // namespace

Operation UndoMigration(Edits& edits, const std::string& migration_id, OnUndoConflict on_conflict) {
  const Commit migration = UndoableMigration(edits.now(), migration_id);
  Undo undo(edits, migration);
  const bool redefined = undo.RevertMetastore();
  // A metastore that is still as the migration left it has had no lasting renames since.
  if (!redefined) undo.FollowLaterRenames();
  undo.PlanNotes();
  if (redefined) undo.PlanOtherRows();
  const Conflicts& conflicts = undo.conflicts();
  if (on_conflict == OnUndoConflict::kRefuse) {
    RefuseConflicts(
        conflicts, undo.what(),
        R"(undo the later changes first, or pass '{"skip_conflicts": true}' to undo the rest)");
  }

  Rewind rewind(edits, FindCommit(edits.now().store(), migration.id - 1).value_or(Commit()));
  rewind.PutBack(undo.notes());
  if (migration.op == kMoveFiles) {
    for (const Former& former : undo.notes()) edits.TakeFolderAlong(former.note);
  }
  if (!redefined) undo.CompleteReturnedRows();
  rewind.ExcuseOldProblems();

  Operation operation{
      .op = "undo_migration", .summary = "undo " + migration_id, .undoes = migration.id};
  operation.answer["undoes"] = migration_id;
  if (on_conflict == OnUndoConflict::kSkip) {
    Json& skipped = operation.answer["conflicts"] = Json::array();
    for (const auto& [path, message] : conflicts) {
      skipped.push_back({{"path", path}, {"message", message}});
    }
  }
  return operation;
}

}  // namespace datanotes
