#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <string_view>

#include "base/mutex.h"
#include "base/progress.h"
#include "base/wake_flag.h"
#include "journal/import/git_log.h"
#include "journal/import/past_metastores.h"
#include "journal/import/replay.h"
#include "journal/snapshot/catalog.h"
#include "platform/env.h"

namespace datanotes {

// Streams all commits of a branch. While the caller records one, a thread takes the next few from
// git and reads their notes. It never uses SQLite.
class CommitReader : private Caller {
 public:
  // Both outlive this.
  CommitReader(const GitBranch& branch, const PastMetastores& metastores);
  ~CommitReader() override;
  CommitReader(const CommitReader&) = delete;
  CommitReader& operator=(const CommitReader&) = delete;

  // `catalog` is the one that the commits so far have led to. Heeds interrupts.
  std::optional<IncomingCommit> Next(std::shared_ptr<const Catalog> catalog);

 private:
  bool Interrupted() override { return stopping_; }
  void Log(std::string_view /*message*/) override {}
  void Run() noexcept;
  // False at the end.
  bool ReadOne();
  bool HasRoom();
  // False if more is to come, and there is none yet.
  bool TakeQueue();

  const PastMetastores& metastores_;
  GitLog log_;                        // The thread's, if there is one.
  std::deque<IncomingCommit> taken_;  // The caller's.

  Mutex mutex_;
  std::shared_ptr<const Catalog> catalog_ GUARDED_BY(mutex_);
  std::deque<IncomingCommit> queue_ GUARDED_BY(mutex_);
  size_t queued_bytes_ GUARDED_BY(mutex_) = 0;
  bool ended_ GUARDED_BY(mutex_) = false;
  std::exception_ptr failure_ GUARDED_BY(mutex_);

  WakeFlag filled_;
  WakeFlag emptied_;
  std::atomic<bool> stopping_ = false;
  Thread thread_;
};

}  // namespace datanotes
