#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "journal/import/git_log.h"
#include "journal/store/store.h"

namespace datanotes {

// Where git still has the notes that erase_note has removed, which an import must not bring back.
class ErasedPaths {
 public:
  // `store` has the record of erasures, and outlives this.
  ErasedPaths(Store& store, const GitBranch& branch);

  // Turns each change of such a note into a deletion, and gives how many there were. A commit that
  // touches one loses its subject.
  size_t Censor(GitCommit& commit) const;
  // Throws if another note has been erased since.
  void RequireCurrent(Store& store) const;

 private:
  bool Covers(const std::string& path, size_t place, Instant at) const;

  Store& store_;
  int64_t erasures_;
  // The earlier paths that only git knows, each with the place of the commit that left it.
  std::map<std::string, size_t> former_;
};

}  // namespace datanotes
