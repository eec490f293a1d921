#pragma once

#include <map>
#include <string>

#include "journal/feed/event.h"
#include "journal/feed/selection.h"
#include "journal/snapshot/snapshot.h"
#include "vault/filter/filter.h"

namespace datanotes {

// A selection, ready to test events. Like time travel it reads them through today's columns, and
// follows renames; links lead to today's rows.
class FeedFilter {
 public:
  // As for Selection. Also throws if `where` suits none of the selected tables.
  FeedFilter(Snapshot snapshot, const Json& options, CommitId as_of);

  const Selection& selection() const { return selection_; }
  // The `options` that it was made from, as they would be written after the renames since.
  Json InTodaysNames(Json options) const;

  // Tests all but `columns`, for an event that the selection admits.
  bool Matches(const LoadedEvent& event) const;
  // Tests `columns`, which needs the rendered event.
  bool NarrowsByColumns(const LoadedEvent& event) const;
  bool ChangesColumns(const LoadedEvent& event, const Json& changes) const;

 private:
  void CompileWhere();
  Json WhereToday(TableId table) const;
  bool MatchesWhere(const LoadedEvent& event) const;
  bool IsWatched(TableId table, CommitId commit, std::string key) const;

  Snapshot snapshot_;
  CommitId as_of_;
  Selection selection_;
  std::map<TableId, Filter> where_;  // For each live table that it suits.
};

}  // namespace datanotes
