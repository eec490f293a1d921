#pragma once

#include <optional>
#include <string>
#include <vector>

#include "journal/commit/plan.h"
#include "journal/commit/recorder.h"
#include "journal/store/home.h"
#include "vault/files/lock.h"

namespace datanotes {

// A commit by SQL that is past its commit point: its plan and texts are durable in the store, and
// its notes are staged. If it is destroyed before Finish or Discard has succeeded, as in a crash,
// the next Recover in any process finishes it.
class PreparedCommit {
 public:
  // The caller has the writer's turn. Refuses, leaving nothing behind, if a file is not as it was
  // at `start` or the disk will not take the new ones.
  PreparedCommit(Files& files, const Home& home, Snapshot start, Changeset changeset);

  // Installs the notes and records the commit. `head` is at the log's end, under the store's lock.
  Recorded Finish(const Snapshot& head);
  void Discard();

  // Finishes the commit that a writer has left behind, if there is one. As for Finish.
  static std::optional<Recorded> Recover(Files& files, const Home& home, const Snapshot& head,
                                         std::vector<std::string>& paths);

  // Every path that it touches.
  std::vector<std::string> paths() const;

 private:
  Files& files_;
  Snapshot start_;
  Changeset changeset_;
  Plan plan_;
  std::optional<FileLock> alive_;
};

}  // namespace datanotes
