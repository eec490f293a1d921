#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "journal/draft/edits.h"

// The operations that act on history: copying it, and going back to it.
namespace datanotes {

struct CloneRequest {
  TableId source = kNoTable;
  std::string target;              // A bare name lands beside the source.
  std::optional<Version> version;  // Of the source; nullopt for the present.
  bool copy_rows = true;
};

// Makes a new table with the source's definition and copies of its rows, which get new ids. The
// copy has a folder of its own, and no other table links back to it.
Operation CloneTable(Edits& edits, const CloneRequest& request);

// Makes a table, live or dropped, as it was at `version`: its definition and its rows, byte for
// byte. Later rows are archived. The table keeps today's name, and links keep their notes.
Operation RestoreTable(Edits& edits, const Version& version);

// Gives the note that the path `wanted` means the bytes that it had after `revision`, at that path.
// Links to it follow if it moves.
Operation RestoreNote(Edits& edits, std::string_view wanted, const Commit& revision);

// Whether a note that cannot be put back refuses the whole, or is skipped and listed.
enum class OnRewindConflict : bool { kRefuse, kSkip };

inline constexpr const char* kRestoreDatabase = "restore_database";

// Makes every note and the metastore as they were after `revision`, and moves attachments back.
// The notes that are known to be made later go to the trash.
Operation RestoreDatabase(Edits& edits, const Commit& revision, OnRewindConflict on_conflict);

// The commit that a migration's id or a revision names. Throws if it cannot be undone.
Commit CommitToUndo(const Snapshot& snapshot, const Cell& which);
// Likewise the last of the migrations `own` that is no undo, is not undone, and is not among those
// that an open transaction has `undone`.
Commit OwnCommitToUndo(const Snapshot& snapshot, const std::deque<std::string>& own,
                       std::span<const CommitId> undone);

inline constexpr const char* kUndo = "undo";
inline constexpr const char* kUndoMigration = "undo_migration";

// Takes back what a commit changed, and keeps the later edits of everything else. A metastore in
// conflict always refuses. `op` is one of the two above.
Operation UndoCommit(Edits& edits, const Commit& commit, OnRewindConflict on_conflict,
                     const char* op);

}  // namespace datanotes
