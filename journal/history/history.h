#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "journal/snapshot/snapshot.h"
#include "journal/store/log.h"
#include "journal/store/migrations.h"
#include "journal/store/past_states.h"

namespace datanotes {

// The log as one snapshot sees it. Other connections go on appending to the store, so each reading
// stops at the snapshot's last commit, its horizon. The store's headers say what each one gives.
class History {
 public:
  explicit History(const Snapshot& snapshot)
      : store_(snapshot.store()), horizon_(snapshot.head().commit) {}

  std::optional<Version> FindVersion(TableId table, int64_t number) const {
    return datanotes::FindVersion(store_, table, number, horizon_);
  }
  std::optional<Version> FirstVersion(TableId table) const {
    return datanotes::FirstVersion(store_, table, horizon_);
  }
  std::optional<Version> LastVersion(TableId table) const {
    return datanotes::LastVersion(store_, table, horizon_);
  }
  std::optional<Version> VersionAtTime(TableId table, Instant instant) const {
    return datanotes::VersionAtTime(store_, table, instant, horizon_);
  }
  std::vector<TableName> TableNames() const { return TableNamesAt(store_, horizon_); }

  std::vector<StateId> EndedStates(TableId table, CommitId commit) const {
    return datanotes::EndedStates(store_, table, commit, horizon_);
  }
  std::vector<State> StatesEndedSince(CommitId commit) const {
    return StatesEndedBetween(store_, commit, horizon_);
  }
  std::vector<NoteId> NotesMadeAfter(const Commit& commit) const {
    return datanotes::NotesMadeAfter(store_, commit, horizon_);
  }

  std::optional<Commit> FindMigration(std::string_view id) const {
    return datanotes::FindMigration(store_, id, horizon_);
  }
  std::optional<Commit> LastMigration() const { return datanotes::LastMigration(store_, horizon_); }
  std::optional<Commit> StandingUndo(CommitId migration) const {
    return datanotes::StandingUndo(store_, migration, horizon_);
  }

 private:
  Store& store_;
  CommitId horizon_;
};

}  // namespace datanotes
