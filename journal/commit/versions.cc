// The versions of a commit.

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>

#include "journal/commit/transition.h"
#include "journal/history/history.h"
#include "journal/history/operation_name.h"

namespace datanotes {
namespace {

void CountAdded(Version& version, StateId state, bool had_note) {
  ++(had_note ? version.updated : version.inserted);
  if (version.first_state == 0 || state < version.first_state) version.first_state = state;
  version.last_state = std::max(version.last_state, state);
}

// The counts of each table against its state just before the commit.
std::map<TableId, Version> CountRows(const Transition& transition) {
  std::map<TableId, Version> counts;
  for (const Transition::Note& note : transition.notes) {
    const TableId from = note.table_before();
    const TableId to = note.table_after();
    if (to != kNoTable) CountAdded(counts[to], note.after->header().state, from == to);
    if (from != kNoTable && from != to) ++counts[from].deleted;
  }
  return counts;
}

// The counts of a table against `last`, its version from before a gap in its history, if any.
Version CountRowsSince(const Transition& transition, TableId table,
                       const std::optional<Version>& last) {
  const StateId newest = last ? last->newest_state : 0;
  std::unordered_set<NoteId> ended;
  if (last) {
    Store& store = transition.before.store();
    for (const StateId state : History(transition.before).EndedStates(table, last->commit)) {
      ended.insert(FindState(store, state).value().note);
    }
    for (const Transition::Note& note : transition.notes) {
      if (note.table_before() == table && note.before->header().state <= newest) {
        ended.insert(note.id());
      }
    }
  }
  Version version;
  for (const NoteRef& row : transition.after.Rows(table)) {
    const StateId state = row.header().state;
    if (state > newest) CountAdded(version, state, ended.erase(row.id()) != 0);
  }
  version.deleted = std::ssize(ended);
  return version;
}

// A violation counts for the table whose edit caused it.
std::map<TableId, int64_t> CountViolations(const Transition& transition) {
  std::map<TableId, int64_t> counts;
  if (transition.origin == CommitOrigin::kFirstLook) {
    transition.after.ForEach([&](const NoteRef& note) {
      if (note.header().problem_count != 0) counts[note.table()] += note.header().problem_count;
    });
  }
  const auto table_in = [](const Snapshot& snapshot, NoteId note) {
    const auto found = snapshot.Find(note);
    return found ? found->table() : kNoTable;
  };
  for (const Violation& violation : transition.violations) {
    TableId table = table_in(transition.after, violation.where.cause);
    if (table == kNoTable) table = table_in(transition.before, violation.where.cause);
    if (table == kNoTable) table = table_in(transition.after, violation.where.note);
    ++counts[table];
  }
  return counts;
}

}  // namespace

void AddVersions(const Transition& transition, LogEntry& entry) {
  const Catalog& before = transition.before.catalog();
  const Catalog& after = transition.after.catalog();
  std::map<TableId, Version> candidates = CountRows(transition);
  if (&before != &after) {
    for (const Table& table : before.schema().tables) candidates.try_emplace(before.IdOf(table));
    for (const Table& table : after.schema().tables) candidates.try_emplace(after.IdOf(table));
  }
  std::map<TableId, int64_t> violations = CountViolations(transition);

  for (auto& [id, version] : candidates) {
    const Table* old = before.Find(id);
    const Table* now = after.Find(id);
    const bool kept_history = old != nullptr && old->history;
    if (!(now != nullptr ? now->history : kept_history)) {
      if (kept_history) entry.history_ended.push_back(id);
      continue;
    }
    const bool redefined =
        !kept_history || now == nullptr || old->definition_digest != now->definition_digest;
    if (!redefined && version.inserted + version.updated + version.deleted == 0) continue;

    const auto last = History(transition.before).LastVersion(id);
    if (!kept_history) version = CountRowsSince(transition, id, last);
    version.table = id;
    version.number = last ? last->number + 1 : 0;
    version.commit = entry.commit.id;
    version.operation =
        transition.by_hand() && !last ? "CREATE TABLE" : OperationName(entry.commit);
    version.metadata_changed = redefined;
    // An import checks no rules.
    const bool checked = transition.origin == CommitOrigin::kHand ||
                         (transition.origin == CommitOrigin::kFirstLook && entry.commit.id == 1);
    if (checked) version.violations = violations[id];
    entry.versions.push_back(std::move(version));
  }
}

}  // namespace datanotes
