#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "journal/store/records.h"
#include "journal/store/store.h"

// The commits that were made through SQL and changed files. Each reading stops at `horizon`.
namespace datanotes {

std::optional<Commit> FindMigration(Store& store, std::string_view migration_id, CommitId horizon);
std::optional<Commit> LastMigration(Store& store, CommitId horizon);

// The migration that undid this one and has not been undone itself, if there is one.
std::optional<Commit> StandingUndo(Store& store, CommitId migration, CommitId horizon);

// Their ids, oldest first. A commit that has none is given by its revision.
std::vector<std::string> MigrationsUndoneBy(Store& store, CommitId commit);

// What a commit did to one file. A side is absent where the file was.
struct StateChange {
  std::optional<State> before;
  std::optional<State> after;

  NoteId note() const { return before ? before->note : after->note; }
  // False for a note that only became or ceased to be a row, because the metastore changed.
  bool ChangesFile() const;
};

// Complete while the migration is undoable.
std::vector<StateChange> ChangesOf(Store& store, const Commit& migration);

}  // namespace datanotes
