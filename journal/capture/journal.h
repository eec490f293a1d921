#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "journal/snapshot/snapshot.h"
#include "journal/store/home.h"
#include "vault/files/files.h"

namespace datanotes {

// One vault and its store, kept in step. A process has one for each vault, which its connections
// share. Thread-safe.
class Journal {
 public:
  // Tests replace this to put a simulated disk under the vaults that are opened afterwards.
  static std::function<std::unique_ptr<Files>(const std::string& root)> open_files;

  // The state that holds every save which finished before the call. Records the hand edits that it
  // finds, and finishes an interrupted commit.
  Snapshot Refresh();
  // The newest state that this process has seen, without looking at the disk.
  Snapshot Latest();

  // Calls `listener`, on any thread, within a few milliseconds of each commit by any process, until
  // the returned token dies. It must be quick, and may not call this object.
  [[nodiscard]] std::shared_ptr<void> Subscribe(std::function<void()> listener);

  // Runs `work` on a fresh state, with no commit under way or starting in any process.
  void Exclusively(std::chrono::milliseconds timeout,
                   const std::function<void(const Snapshot&)>& work);

  // Throws, saying why, unless the real store is in use. History, writes and the feed need it.
  void RequireStore() const;

  std::string root() const;
  const Home& home() const;
  Files& files() const;
};

}  // namespace datanotes
