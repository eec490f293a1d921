#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "journal/draft/edits.h"
#include "journal/engine/engine.h"

// The operations that act on history: copying it, going back to it, and forgetting it.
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

enum class OnUndoConflict : bool { kRefuse, kSkip };

// Takes back what a migration changed, and keeps the later edits of everything else. A note in
// conflict refuses the whole, or is skipped and listed; a metastore in conflict always refuses.
Operation UndoMigration(Edits& edits, const std::string& migration_id, OnUndoConflict on_conflict);

// Forgets the table's versions before `point`, and gives the answer. It is no commit, but waits up
// to `timeout` for the writer's turn.
Json VacuumTable(Engine& engine, std::chrono::milliseconds timeout, std::string_view table,
                 const Cell& point, bool dry_run);

}  // namespace datanotes
