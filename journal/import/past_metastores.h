#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "journal/import/git_log.h"
#include "vault/schema/schema.h"

namespace datanotes {

// The metastore through which each commit of a branch is read. It is git's own, byte for byte, but
// for what lets today's tables have that past: a table that was laid over existing notes is there
// from the start, history is on or off as it is today, and where git has no metastore the next one
// stands in.
class PastMetastores {
 public:
  struct File {
    std::string path;  // Both are empty for none.
    std::string text;

    bool IsOf(const Schema& schema) const { return path == schema.path && text == schema.text; }
  };

  PastMetastores(const GitBranch& branch, const Schema& today);

  // For the commit at this place of the branch.
  const File& At(size_t place) const;
  // How many could not be read. The one before stays in force for each.
  size_t broken() const { return broken_; }

 private:
  void ReadFromGit(const GitBranch& branch, const std::string& todays_path);

  std::map<size_t, File> files_{{0, {}}};  // By the place from which each is in force.
  size_t broken_ = 0;
};

}  // namespace datanotes
