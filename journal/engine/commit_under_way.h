#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "journal/capture/survey.h"
#include "journal/home/home.h"
#include "platform/shared_file.h"

namespace datanotes {

// Shows every thread and process, for as long as it lives, that the prepared commit is being
// installed by its own writer. Until then nobody has been told that the commit succeeded.
class Installing {
 public:
  explicit Installing(const Home& home);
  static bool IsShown(const Home& home);

 private:
  std::unique_ptr<SharedFile> file_;
};

// Tells the work of a commit that is being installed from hand edits.
class CommitUnderWay {
 public:
  // `plan` is as the store has it.
  explicit CommitUnderWay(std::string plan);

  const std::string& plan() const { return plan_; }

  // The files in `differences` that are none of the commit's, and the metastore likewise. Nullopt
  // if they cannot be told apart, as when one of the commit's notes has been edited.
  std::optional<PathsToCheck> Besides(Files& files,
                                      const std::vector<FileDifference>& differences) const;

 private:
  // What the commit may leave at one of its paths, at any moment.
  struct Contents {
    std::vector<uint64_t> digests;
    bool none = false;
    bool any = false;  // An attachment's bytes are of no account.
  };

  static bool Explains(const Contents& contents, Files& files, const FileDifference& difference);

  std::string plan_;
  std::unordered_map<std::string, Contents> paths_;  // Folded, as some file systems have them.
  std::string metastore_;                            // Its path, if the commit writes it.
};

}  // namespace datanotes
