#pragma once

#include <string>

#include "journal/draft/edits.h"

namespace datanotes {

enum class OnUndoConflict : bool { kRefuse, kSkip };

// Takes back what a migration changed, and keeps the later edits of everything else. A note in
// conflict refuses the whole, or is skipped and listed; a metastore in conflict always refuses.
Operation UndoMigration(Edits& edits, const std::string& migration_id, OnUndoConflict on_conflict);

}  // namespace datanotes
