#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "journal/capture/survey.h"
#include "journal/commit/changeset.h"

namespace datanotes {

// How long a save that is under way may take: the file is empty, still open, or between two names.
inline constexpr std::chrono::milliseconds kSettleTime{200};

// The hand edits that lie between a snapshot and the disk.
struct Observation {
  Changeset changeset;
  // Why the metastore cannot be used; the rest is then empty.
  std::exception_ptr failure;
  // Until when, in nanoseconds, some of this may be half of a save.
  int64_t unsettled_until = 0;
  // The time of the newest changed file.
  Instant newest = 0;
  // Files that could not be read, for a reason that may pass without an event.
  std::vector<std::string> retry;
};

// Looks wherever there is doubt. `writing` are the files that some program has yet to close.
Observation Observe(Files& files, Watcher& watcher, const Snapshot& snapshot, const Doubt& doubt,
                    const std::vector<std::string>& writing);

}  // namespace datanotes
