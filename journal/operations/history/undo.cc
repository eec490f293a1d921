
#include <map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/progress.h"
#include "journal/history/past_catalog.h"
#include "journal/history/past_vault.h"
#include "journal/links/resolve.h"
#include "journal/operations/cells.h"
#include "journal/operations/history/history_operations.h"
#include "journal/operations/history/rewind.h"
#include "journal/operations/move.h"
#include "journal/rules/check.h"
#include "journal/store/log.h"
#include "journal/store/migrations.h"
#include "journal/store/texts/texts.h"
#include "vault/note/revert.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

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
    const auto renames = now_.catalog().RenamesBetween(migration_.id, migration_.id - 1);
    RestoreMetastore(edits_, *PastCatalog(now_, migration_.id - 1), renames);
    for (const ColumnRename& back : renames) way_back_[back.table].emplace_back(back.from, back.to);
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
      const auto note = now_.Find(change.note());
      if (const State* lost = LostSide(change)) {
        conflicts_.emplace(lost->path, kTextNotKept);
        continue;
      }
      // An attachment that was added by hand stays, since nothing could bring it back.
      if (!change.ChangesFile() || (!change.before && change.after->digest == 0)) continue;
      const bool stayed =
          change.before && change.after && change.before->path == change.after->path;
      if (stayed && migration_.origin == CommitOrigin::kSql &&
          change.after->kind != NoteKind::kNote && change.before->kind != NoteKind::kNote &&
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

  std::string what() const {
    if (migration_.migration_id.empty()) return fmt::format("undo revision {}", migration_.id);
    return fmt::format("undo '{}'", migration_.migration_id);
  }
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

  // A migration holds its texts for undo. Any other commit has those that history keeps.
  const State* LostSide(const StateChange& change) const {
    for (const std::optional<State>* side : {&change.before, &change.after}) {
      if (*side && !migration_.undoable && IsHole(now_, **side)) return &**side;
    }
    return nullptr;
  }

  std::string TextOf(const State& state) {
    std::string text = migration_.undoable ? ReadNoteText(store_, state) : KeptText(now_, state);
    return RenameKeys(std::move(text), later_renames_[state.table]);
  }

  // A row that comes back into its table must find it where it was.
  void RequireItsTable(const Former& former, const State& before) const {
    const auto note = now_.Find(former.note);
    if (before.table == kNoTable || (note && note->table() == before.table)) return;
    const Catalog& catalog = edits_.now().catalog();
    const std::string claim = ClaimOf(ParseNote(former.text));
    const Table* table = catalog.membership().Of(before.path, claim, former.text).table;
    if (table == nullptr || table != catalog.Find(before.table)) {
      Fail(Code::kConstraint, "its table has been dropped, renamed or moved since");
    }
  }

  Former Revert(const StateChange& change, const std::optional<NoteRef>& note) {
    const auto& [before, after] = change;
    if (!after) {
      if (note) Fail(Code::kConstraint, "it has been brought back since");
      if (before->digest == 0) {
        Fail(Code::kConstraint,
             "its bytes were not kept; move it back by hand, if it is in .trash/");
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
      return {.note = after->note, .path = before->path, .only_moves = true};
    }
    if (after->digest == 0 || (before && before->digest == 0)) {
      Fail(Code::kConstraint, "it could not be read, so its text was not kept");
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

Operation UndoCommit(Edits& edits, const Commit& commit, OnRewindConflict on_conflict,
                     const char* op) {
  Undo undo(edits, commit);
  const bool redefined = undo.RevertMetastore();
  // A metastore that is still as the migration left it has had no lasting renames since.
  if (!redefined) undo.FollowLaterRenames();
  undo.PlanNotes();
  if (redefined) undo.PlanOtherRows();
  const Conflicts& conflicts = undo.conflicts();
  if (on_conflict == OnRewindConflict::kRefuse) {
    RefuseConflicts(
        conflicts, undo.what(),
        R"(undo the later changes first, or pass '{"skip_conflicts": true}' to undo the rest)");
  }

  Rewind rewind(edits, FindCommit(edits.now().store(), commit.id - 1).value_or(Commit()));
  rewind.PutBack(undo.notes());
  for (const Former& former : undo.notes()) {
    if (commit.op == kMoveFiles || commit.op == kRestoreDatabase)
      edits.TakeFolderAlong(former.note);
    if (!former.path && commit.origin != CommitOrigin::kSql) edits.Trash(former.note);
  }
  if (!redefined) undo.CompleteReturnedRows();
  rewind.ExcuseOldProblems();

  const std::string& id = commit.migration_id;
  Operation operation{
      .op = op,
      .summary = id.empty() ? undo.what() : "undo " + id,
      .undoes = commit.id,
      .answer = {{"undoes", id.empty() ? Json(commit.id) : Json(id)}, {"revision", commit.id}}};
  if (on_conflict == OnRewindConflict::kSkip)
    operation.answer["conflicts"] = ConflictsAsJson(conflicts);
  return operation;
}

}  // namespace datanotes
