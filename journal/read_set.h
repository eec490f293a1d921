#pragma once

#include <optional>
#include <vector>

#include "base/error.h"
#include "journal/snapshot/snapshot.h"

namespace datanotes {

// The refusal of a write that may rest on what has changed since it was read.
class StaleRead : public Error {
 public:
  using Error::Error;
};

// What a connection has read, and so what its next write may depend on.
class ReadSet {
 public:
  // Reads of several states all count as of the first.
  void Add(const Snapshot& state, TableId table);
  void AddEverything(const Snapshot& state);
  // The connection knows `state` from here on, for it differs only in what was not read, or by the
  // connection's own writes.
  void MoveTo(const Snapshot& state);
  void Clear();

  // Throws StaleRead if `now` differs in what was read. Costs as much as has changed.
  void RequireUnchanged(const Snapshot& now) const;

 private:
  bool Covers(const std::optional<NoteRef>& note) const;
  bool Redefined(const Snapshot& now) const;

  std::optional<Snapshot> state_;
  std::vector<TableId> tables_;
  bool everything_ = false;
};

}  // namespace datanotes
