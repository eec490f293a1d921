// Which commit an undo is to take back, and whether it can be.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/history/history.h"
#include "journal/history/revisions.h"
#include "journal/operations/history/history_operations.h"
#include "journal/store/collector.h"
#include "journal/store/log.h"

namespace datanotes {
namespace {

std::string UndoArgument(const Commit& commit) {
  if (commit.migration_id.empty() || !commit.undoable) return std::to_string(commit.id);
  return fmt::format("'{}'", commit.migration_id);
}

// `name` is as the user knows it.
void RequireUndoable(const Snapshot& snapshot, const Commit& commit, const std::string& name) {
  if (commit.origin == CommitOrigin::kFirstLook) {
    Fail(Code::kInvalid, "{} is a first look at the vault, and no change; see note_history", name);
  }
  if (const auto undo = History(snapshot).StandingUndo(commit.id)) {
    Fail(Code::kConstraint, "{} is already undone; to redo it, undo {}", name, UndoArgument(*undo));
  }
  if (commit.incomplete || (!commit.undoable && commit.id <= EarliestRevision(snapshot.store()))) {
    Fail(Code::kConstraint,
         "{} can no longer be undone, since some of what it changed has been erased or was not "
         "kept; restore_note brings back any text that is",
         name);
  }
}

Commit UndoableMigration(const Snapshot& snapshot, const std::string& id) {
  const auto migration = History(snapshot).FindMigration(id);
  if (!migration || migration->at < Now() - kUndoDays * kDayMs) {
    Fail(Code::kInvalid, "there is no migration '{}' in the last {} days; see list_migrations",
         CutUtf8(id, 200), kUndoDays);
  }
  if (!migration->undoable && !migration->incomplete) {
    Fail(Code::kConstraint,
         "the migration '{}' can no longer be undone, since its texts were vacuumed; restore_table "
         "goes back to any version that is kept, and restore_note to any text",
         id);
  }
  RequireUndoable(snapshot, *migration, fmt::format("the migration '{}'", id));
  return *migration;
}

bool IsUndo(const Commit& commit) { return commit.op == kUndo || commit.op == kUndoMigration; }

// For a commit that is no longer found. A migration's id is its time, its op and its summary.
bool IsIdOfUndo(std::string_view id) {
  std::string_view op = id.substr(id.find('-') + 1);
  op = op.substr(0, op.find('-'));
  return op == kUndo || op == kUndoMigration;
}

// The vault's newest commit that changed files, is no undo and is not undone.
std::optional<Commit> NewestToUndo(const Snapshot& snapshot) {
  Store& store = snapshot.store();
  for (CommitId id = snapshot.head().commit, first = EarliestRevision(store); id > first; --id) {
    CheckInterrupt();
    auto commit = FindCommit(store, id);
    if (!commit || commit->origin == CommitOrigin::kFirstLook || IsUndo(*commit)) continue;
    if (commit->origin == CommitOrigin::kSql && commit->migration_id.empty()) continue;
    if (!History(snapshot).StandingUndo(id)) return commit;
  }
  return std::nullopt;
}

[[noreturn]] void FailNothingToUndo(const Snapshot& snapshot) {
  const auto newest = NewestToUndo(snapshot);
  if (!newest) {
    Fail(Code::kInvalid,
         "this connection has no commit to undo, and nor has the vault a recent one; "
         "undo_migration takes any revision of note_history");
  }
  Fail(Code::kInvalid,
       "this connection has no commit to undo. The vault's newest is revision {}, {}, of {}; to "
       "undo that: SELECT undo_migration({})",
       newest->id, DetailsOf(*newest).value("summary", "a hand edit"), FormatInstant(newest->at),
       UndoArgument(*newest));
}

}  // namespace

Commit CommitToUndo(const Snapshot& snapshot, const Cell& which) {
  const auto* text = std::get_if<std::string_view>(&which);
  if (text != nullptr && !ParseWhole<CommitId>(Trim(*text))) {
    return UndoableMigration(snapshot, std::string(*text));
  }
  Commit commit = GetRevision(snapshot, which);
  RequireUndoable(snapshot, commit, fmt::format("revision {}", commit.id));
  return commit;
}

Commit OwnCommitToUndo(const Snapshot& snapshot, const std::deque<std::string>& own,
                       std::span<const CommitId> undone) {
  const History history(snapshot);
  for (auto id = own.rbegin(); id != own.rend(); ++id) {
    const auto commit = history.FindMigration(*id);
    if (!commit) {
      if (IsIdOfUndo(*id)) continue;
      Fail(Code::kConstraint,
           "this connection's newest commit can no longer be undone, since a note that it changed "
           "has been erased, or history has been vacuumed or replaced; undo_migration takes any "
           "revision of note_history");
    }
    const bool passed = IsUndo(*commit) || history.StandingUndo(commit->id) ||
                        std::ranges::find(undone, commit->id) != undone.end();
    if (!passed) return UndoableMigration(snapshot, *id);
  }
  FailNothingToUndo(snapshot);
}

}  // namespace datanotes
