#pragma once

#include <deque>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "journal/snapshot/snapshot.h"
#include "journal/store/migrations.h"

namespace datanotes {

// The rows in which a version differs from the one before it, read as they are asked for: first
// those that it inserted or updated, then those that it deleted.
class VersionChanges {
 public:
  // Throws if that cannot be told, because the version before has been vacuumed.
  VersionChanges(const Snapshot& snapshot, const Version& version);
  // Every row of `version`, as if the table had been empty.
  static VersionChanges FromNothing(const Snapshot& snapshot, Version version);

  const Version& version() const { return version_; }
  std::optional<StateChange> Next();

 private:
  VersionChanges(Snapshot snapshot, Version version, std::optional<Version> previous, StateId after,
                 StateId last);
  void ReadAdded();
  void ReadDeleted();
  std::optional<State> StateBefore(const State& state);

  Snapshot snapshot_;
  Version version_;
  std::optional<Version> previous_;
  StateId after_;  // The added states that are yet to be read lie past this one,
  StateId last_;   // up to this.
  std::optional<State> last_replaced_ = State();  // Nullopt once all have been read.
  std::deque<StateChange> page_;
  std::unordered_set<NoteId> surviving_;
  // For a state whose predecessor belongs to no version, as after a gap in history.
  std::optional<std::unordered_map<NoteId, State>> replaced_;
};

// What the commit of `version` did to the rows of its table: first those that it inserted or
// updated, then those that it deleted. Nullopt if some have been collected.
std::optional<std::deque<StateChange>> KeptChangesOf(Store& store, const Version& version);

}  // namespace datanotes
