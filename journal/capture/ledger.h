#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "journal/capture/observe.h"
#include "journal/commit/prepared_commit.h"
#include "journal/store/home.h"

namespace datanotes {

// One store, the snapshot at the end of its log, and where the disk may differ from that. One
// thread at a time.
class Ledger {
 public:
  // Without a home, the store is in memory and for this process alone.
  Ledger(Files& files, Watcher& watcher, std::optional<Home> home);

  const Snapshot& snapshot() const { return snapshot_; }
  bool damaged() const { return store_->damaged(); }
  // Throws if the store is damaged, or is no longer the file that other processes would open.
  void RequireSound() const;
  // Whether the snapshot is known to be the vault.
  bool settled() const { return doubt_.empty() && !behind_; }
  // Whether the vault may hold half of a commit, which no reader may see.
  bool torn() const { return torn_; }

  void Hear(const Activity& activity);

  // Takes in what other processes have recorded, and finishes a commit that one has left behind.
  void CatchUp();
  // Catches up, and records the hand edits. If `patient`, and a save seems to be under way, it
  // records nothing and gives the time, in nanoseconds, until which that is worth waiting for.
  std::optional<int64_t> Capture(bool patient, const std::function<Activity()>& drain);

  Recorded Finish(PreparedCommit& commit);
  // The store may hold a commit, recorded or only prepared, that no note has told of.
  void MarkBehind() { behind_ = true; }

  // Runs `work` while no process can record or install anything.
  void Locked(const std::function<void()>& work);
  // Saves new columns if that spares the next process real work.
  void Close();

 private:
  struct Heard {
    std::chrono::steady_clock::time_point at;
    std::vector<std::string> files;
  };

  Saves SavesUnderWay(bool patient) const;
  void ReadLog();
  void Install(const Plan& plan, const std::function<void()>& install);
  void Adopt(Snapshot snapshot);

  Files& files_;
  Watcher& watcher_;
  std::optional<Home> home_;
  std::shared_ptr<Store> store_;
  uint64_t store_inode_;
  Snapshot snapshot_;
  Doubt doubt_;
  std::vector<std::string> unclosed_;
  std::deque<Heard> heard_;  // Of the last moment.
  bool behind_ = false;
  bool torn_ = false;
  size_t found_at_start_ = 0;  // Notes that were edited while nothing ran.
  bool watching_ = false;      // Whether the edits that it finds now were made while it ran.
};

}  // namespace datanotes
