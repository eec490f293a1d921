#pragma once

#include <cstdint>
#include <mutex>
#include <set>
#include <string>

#include "base/mutex.h"
#include "journal/home/home.h"
#include "journal/search/coverage.h"
#include "journal/search/ranking.h"
#include "platform/files.h"

namespace datanotes {

// The words of a vault's notes, for all connections of a process. Each search first indexes what
// its snapshot has and no part holds: committed notes in files, and the rest in memory, as also
// whatever cannot be written. So a file that is missing or damaged costs only time. Thread-safe.
class SearchIndex {
 public:
  // Without `threads`, only the caller's uses SQLite.
  SearchIndex(Files& files, bool threads) : files_(files), threads_(threads) {}

  // `home` has empty paths if there is none.
  Scores Search(const Home& home, const Snapshot& snapshot, const SearchQuery& query);

 private:
  enum class Damage : uint8_t { kNone, kOnce, kAgain };

  void Cover(const Home& home, const Snapshot& snapshot, Damage damage) REQUIRES(mutex_);
  // Takes the files as they are now, and gives those that cannot be used.
  std::set<std::string> FollowFiles(const Home& home) REQUIRES(mutex_);
  void SaveMissing(const Home& home, bool afresh) REQUIRES(mutex_);

  Files& files_;
  const bool threads_;
  Checked<std::timed_mutex> mutex_;
  Coverage coverage_ GUARDED_BY(mutex_);
};

}  // namespace datanotes
