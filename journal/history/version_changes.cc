#include "journal/history/version_changes.h"

#include <utility>
#include <vector>

#include "base/error.h"
#include "base/progress.h"
#include "journal/history/past.h"
#include "journal/store/log.h"
#include "journal/store/past_states.h"

namespace datanotes {
namespace {

constexpr int64_t kStatesPerPage = 256;

}  // namespace

VersionChanges::VersionChanges(Snapshot snapshot, Version version, std::optional<Version> previous,
                               StateId after, StateId last)
    : snapshot_(std::move(snapshot)),
      version_(std::move(version)),
      previous_(std::move(previous)),
      after_(after),
      last_(last) {
  if (!previous_ || version_.deleted == 0) last_replaced_.reset();
}

VersionChanges::VersionChanges(const Snapshot& snapshot, const Version& version)
    : VersionChanges(
          snapshot, version,
          FindVersion(snapshot.store(), version.table, version.number - 1, version.commit),
          version.first_state - 1, version.last_state) {
  if (previous_ || version_.number == 0) return;
  // Inserts need no earlier text.
  const auto added = RowStates(snapshot.store(), version_, after_, last_, version_.inserted + 1);
  if (version_.deleted == 0 && std::ssize(added) == version_.inserted) return;
  Fail(Code::kInvalid,
       "what version {0} of {1} changed is no longer known, since the versions before it were "
       "vacuumed; start at version {2}, and read its rows with WHERE version = {0}",
       version_.number, snapshot.catalog().NameOf(version_.table), version_.number + 1);
}

VersionChanges VersionChanges::FromNothing(const Snapshot& snapshot, Version version) {
  if (version.number == 0) return {snapshot, version};
  const StateId last = version.newest_state;
  return {snapshot, std::move(version), std::nullopt, 0, last};
}

std::optional<StateChange> VersionChanges::Next() {
  while (page_.empty() && (after_ < last_ || last_replaced_)) {
    CheckInterrupt();
    snapshot_.store().Read([&] {
      // Another connection may have vacuumed since the last page.
      GetVersion(snapshot_, version_.table, previous_.value_or(version_).number);
      after_ < last_ ? ReadAdded() : ReadDeleted();
    });
  }
  if (page_.empty()) return std::nullopt;
  StateChange change = std::move(page_.front());
  page_.pop_front();
  return change;
}

void VersionChanges::ReadAdded() {
  std::vector<State> states = RowStates(snapshot_.store(), version_, after_, last_, kStatesPerPage);
  after_ = std::ssize(states) < kStatesPerPage ? last_ : states.back().id;
  for (State& state : states) {
    StateChange change{StateBefore(state), std::move(state)};
    if (change.before && last_replaced_) surviving_.insert(change.note());
    page_.push_back(std::move(change));
  }
}

void VersionChanges::ReadDeleted() {
  std::vector<State> states = ReplacedRowStates(snapshot_.store(), previous_->commit, version_,
                                                *last_replaced_, kStatesPerPage);
  last_replaced_ = states.empty() ? std::nullopt : std::optional(states.back());
  for (State& state : states) {
    if (!surviving_.contains(state.note)) page_.push_back({.before = std::move(state)});
  }
}

std::optional<State> VersionChanges::StateBefore(const State& state) {
  if (!previous_) return std::nullopt;
  Store& store = snapshot_.store();
  if (state.previous == 0 && !previous_->ended) return std::nullopt;
  if (auto before = FindState(store, state.previous);
      before && before->since <= previous_->commit) {
    return before->table == state.table ? before : std::nullopt;
  }
  if (!replaced_) {
    replaced_.emplace();
    for (const StateId id : EndedStates(store, state.table, previous_->commit, version_.commit)) {
      if (auto before = FindState(store, id)) replaced_->emplace(before->note, *before);
    }
  }
  const auto before = replaced_->find(state.note);
  return before != replaced_->end() ? std::optional(before->second) : std::nullopt;
}

std::optional<std::deque<StateChange>> KeptChangesOf(Store& store, const Version& version) {
  const std::optional<Commit> commit = FindCommit(store, version.commit);
  if (!commit) return std::nullopt;
  std::deque<StateChange> changes;
  int64_t replaced = 0;
  for (StateChange& change : ChangesOf(store, *commit)) {
    if (change.before && change.before->table != version.table) change.before.reset();
    if (change.before && change.before->is_hole()) return std::nullopt;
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
