#pragma once

#include <memory>
#include <optional>
#include <string>

#include "journal/capture/survey.h"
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
  // Whether the snapshot is known to be the vault.
  bool settled() const { return doubt_.empty() && !unfinished_; }
  // Whether the vault may hold half of a commit, which no reader may see.
  bool unfinished() const { return unfinished_; }

  void Hear(const Activity& activity);

  // Takes in what other processes have recorded, and finishes a commit that one has left behind.
  void CatchUp();
  // Catches up, and records the hand edits. If `patient`, and a save seems to be under way, it
  // records nothing and gives the time, in nanoseconds, until which that is worth waiting for.
  std::optional<int64_t> Capture(bool patient, const std::function<Activity()>& drain);

  Recorded Finish(PreparedCommit& commit);
  // A prepared commit could be neither finished nor discarded.
  void MarkUnfinished() { unfinished_ = true; }

  // Runs `work` while no process can record or install anything.
  void Locked(const std::function<void()>& work);
  // Saves new columns if that spares the next process real work.
  void Close();

 private:
  void ReadLog();
  void Adopt(Snapshot snapshot);

  Files& files_;
  Watcher& watcher_;
  std::optional<Home> home_;
  std::shared_ptr<Store> store_;
  Snapshot snapshot_;
  Doubt doubt_;
  std::vector<std::string> writing_;
  bool unfinished_ = false;
  bool watching_ = false;  // Whether the edits that it finds now were made while it ran.
};

}  // namespace datanotes
