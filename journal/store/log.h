#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "journal/store/records.h"
#include "journal/store/store.h"

// Appending to the log, and the readings that snapshots and the feed are made from.
namespace datanotes {

// All that one commit adds to the log.
struct LogEntry {
  Commit commit;
  std::vector<CommitId> undoes;
  std::vector<StateId> ended;
  std::vector<State> states;
  std::optional<MetastoreState> metastore;
  bool keeps_plain_notes = true;  // What `metastore`, if there is one, says of their history.
  std::vector<TableId> unnamed;   // Tables whose present name ends: dropped or renamed.
  std::vector<TableName> named;
  std::vector<ColumnRename> renames;
  std::vector<Version> versions;
  std::vector<TableId> history_ended;  // Sets `ended` on each table's last version.
  // Numbered on from the head's `last_seq`. In small blocks, they fit where a large draft has been.
  std::deque<Event> events;
  std::map<TableId, int64_t> highest_keys;  // Each raises its table's HighestKey.
};

// Call both inside one Store::Write: first for what changed, then for its versions and events.
void AppendCommit(Store& store, const LogEntry& entry);
void AppendReadings(Store& store, const LogEntry& entry);

// `stem`, or else the next of `stem`-2, `stem`-3… Costs the same however many there are.
std::string FreeMigrationId(Store& store, const std::string& stem);

// Random. Revisions, versions and states mean the same for as long as this does.
std::string HistoryId(Store& store);

// From this revision on, every commit is in the log, and every file that there was has a state,
// which may be a hole. Before it there is only what tables, undo and the feed still need.
CommitId EarliestRevision(Store& store);

// The highest value that the table's INTEGER PRIMARY KEY has had.
std::optional<int64_t> HighestKey(Store& store, TableId table);

// Rises with each note that is erased. Whatever was made from the log before must then be dropped.
int64_t CountErasures(Store& store);
// Whether a note that once had this path has been erased.
bool WasErased(Store& store, std::string_view path);

// All zero in an empty store.
Head ReadHead(Store& store);
// Nullopt once nothing needs the commit and it has been collected.
std::optional<Commit> FindCommit(Store& store, CommitId commit);
// An object, which is empty if it has none.
Json DetailsOf(const Commit& commit);

// The present states whose id is above `after`, by id.
std::vector<State> PresentStates(Store& store, StateId after);
// The notes that had a state at `commit` which has ended since; nullopt if the collector has
// removed the evidence.
std::optional<std::vector<NoteId>> NotesChangedSince(Store& store, CommitId commit);
// Nullopt for a hole too.
std::optional<State> FindState(Store& store, StateId state);
// The rows that `table` had at `commit` and no longer had, unchanged, at `horizon`.
std::vector<StateId> EndedStates(Store& store, TableId table, CommitId commit, CommitId horizon);

// The metastore in force after `commit`; all empty if there was none yet.
MetastoreState MetastoreAt(Store& store, CommitId commit);
// Each name that a table had got by `commit`, oldest first, with `until` as it was then.
std::vector<TableName> TableNamesAt(Store& store, CommitId commit);
// Oldest first, up to `commit`.
std::vector<ColumnRename> ColumnRenamesAt(Store& store, CommitId commit);

// These three see only kept versions that were made by `horizon`, and cost a logarithm.
std::optional<Version> FindVersion(Store& store, TableId table, int64_t number, CommitId horizon);
std::optional<Version> FirstVersion(Store& store, TableId table, CommitId horizon);
std::optional<Version> LastVersion(Store& store, TableId table, CommitId horizon);
// The last kept version at or before `instant`.
std::optional<Version> VersionAtTime(Store& store, TableId table, Instant instant,
                                     CommitId horizon);

// The feed's events are numbered without holes, and expire oldest first.
// Up to `limit` events with `after` < seq <= `until`, oldest first.
std::vector<Event> ReadEvents(Store& store, int64_t after, int64_t until, int64_t limit);

// The seq of the last event that has expired; 0 if none has.
int64_t LastExpiredSeq(Store& store);

}  // namespace datanotes
