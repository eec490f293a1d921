#include "journal/history/version_states.h"

#include <utility>

#include "journal/store/log.h"

namespace datanotes {

std::optional<std::deque<StateChange>> KeptChangesOf(Store& store, const Version& version) {
  const std::optional<Commit> commit = FindCommit(store, version.commit);
  if (!commit) return std::nullopt;
  std::deque<StateChange> changes;
  int64_t replaced = 0;
  for (StateChange& change : ChangesOf(store, *commit)) {
    if (change.before && change.before->table != version.table) change.before.reset();
    if (change.after && change.after->table != version.table) change.after.reset();
    replaced += change.before ? 1 : 0;
    if (change.before || change.after) changes.push_back(std::move(change));
  }
  if (replaced != version.updated + version.deleted) return std::nullopt;
  std::stable_partition(changes.begin(), changes.end(),
                        [](const StateChange& change) { return change.after.has_value(); });
  return changes;
}

}  // namespace datanotes
