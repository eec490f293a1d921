#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "journal/import/git_log.h"
#include "journal/import/past_metastores.h"
#include "journal/snapshot/snapshot.h"

namespace datanotes {

// Whether a vault reads the file at `path`, and so needs its text.
bool IsReadAtImport(const std::string& path);

// A commit of git's on its way into the log.
struct IncomingCommit : GitCommit {
  // Turns the changes' texts into `records`. A second call redoes only what another catalog, or a
  // change that has become a deletion, has outdated.
  void ReadNotes(const std::shared_ptr<const Catalog>& through);

  std::shared_ptr<const Catalog> catalog;  // Of the records; null until there are any.
  // One for each change; null where it leaves nothing.
  std::vector<std::shared_ptr<Record>> records;
};

// Records git's commits in a new store, each as the hand edit that its checkout would have been.
class Replay {
 public:
  struct Counts {
    size_t revisions = 0;
    size_t moves = 0;
    size_t times_changed = 0;
    // These count a file once for each commit that brings it.
    size_t unreadable_notes = 0;
    size_t symlinks = 0;
    size_t submodules = 0;
    size_t differing_files = 0;  // That Finish has found otherwise than git has them.
  };

  explicit Replay(std::shared_ptr<Store> store);

  // `id` is the commit's in git.
  void Add(IncomingCommit commit, const std::string& id, const PastMetastores::File& metastore);
  // Records what else `present`, a state of another store, has, as a first look. That makes no
  // commit if there is nothing, unless one is `needed`.
  void Finish(const Snapshot& present, bool needed);

  // Its notes have no links, which no step here needs.
  const Snapshot& snapshot() const { return snapshot_; }
  const Counts& counts() const { return counts_; }

 private:
  Instant DateCommit(Instant claimed);

  Snapshot snapshot_;
  Counts counts_;
};

}  // namespace datanotes
