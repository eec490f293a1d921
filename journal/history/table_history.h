#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "journal/history/past_catalog.h"
#include "journal/history/version_changes.h"
#include "journal/snapshot/snapshot.h"

// Readings of tables' histories. Each gives one item at a time, at a cost that follows the items
// given, and sees the commits of its snapshot.
namespace datanotes {

// The last name of every table that there has been.
std::map<TableId, std::string> AllTableNames(const Snapshot& snapshot);

// ColumnsToCopy of the table as it was at `version` or, if that dropped it, just before.
Json ColumnsThen(const Snapshot& snapshot, const Version& version);

// Kept versions of any tables, newest first.
class VersionList {
 public:
  explicit VersionList(Snapshot snapshot) : snapshot_(std::move(snapshot)) {}
  void Add(Version version, bool earlier_too) { next_.push({std::move(version), earlier_too}); }
  std::optional<Version> Next();

 private:
  struct Entry {
    Version version;
    bool earlier_too = false;

    bool operator<(const Entry& other) const {
      return std::tie(version.commit, other.version.table) <
             std::tie(other.version.commit, version.table);
    }
  };

  Snapshot snapshot_;
  std::priority_queue<Entry> next_;
};

// What `first` gives, and then what each later version up to number `last` changed.
class ChangeList {
 public:
  ChangeList(Snapshot snapshot, VersionChanges first, int64_t last);
  std::optional<StateChange> Next();
  // Of the change that Next gave.
  const Version& version() const { return changes_.version(); }

 private:
  Snapshot snapshot_;
  VersionChanges changes_;
  int64_t last_;
};

// Brings each kept state of the table's rows, or those of the version `only`. The first kept
// version brings all its rows. Nullopt if there is no such version.
std::optional<ChangeList> RowHistoryOf(const Snapshot& snapshot, TableId table,
                                       std::optional<int64_t> only = std::nullopt);

// Of the states that RowHistoryOf brings, those at exactly this path, each with the version that
// brings it.
using BroughtStates = std::vector<std::pair<State, Version>>;
BroughtStates RowHistoryAt(const Snapshot& snapshot, TableId table, std::string_view path);
// Likewise those in which `id`, the table's own column or else the row's, is this value, and
// perhaps others. Nullopt if only a reading of all can tell.
std::optional<BroughtStates> RowHistoryWithId(const Snapshot& snapshot, TableId table,
                                              const Cell& id);

// The first version that lacks a state of a row, and when that state ceased to be the present.
struct RowEnd {
  int64_t version = 0;
  Instant at = 0;
};

// Nullopt for a present row. One that changed while history was off ends where history did.
std::optional<RowEnd> EndOfRow(const Snapshot& snapshot, const State& state);

// Old states of one table, read through today's columns or, if it is dropped, its last ones.
class PastRowReader {
 public:
  PastRowReader(const Snapshot& snapshot, TableId table);

  const Table& table() const { return *table_; }
  // `state` was a row after `commit`.
  void MoveTo(State state, CommitId commit);
  // To the next state that `changes` brings. False if there is none.
  bool MoveToNext(ChangeList& changes);

  const State& state() const { return state_; }
  Cell cell(size_t column);
  std::string body() const;
  // As an event's `row`, under today's names.
  Json row() const;
  // As RowToCopy gives it, under the columns of its own time.
  Json row_then() const;

 private:
  Snapshot snapshot_;
  std::shared_ptr<const Catalog> catalog_;
  const Table* table_;
  State state_;
  CommitId commit_ = 0;
  std::map<CommitId, PastColumns> columns_;  // Of the last few commits.
  std::optional<Record> record_;
};

}  // namespace datanotes
