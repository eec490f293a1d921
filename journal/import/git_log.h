#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "journal/import/git_run.h"
#include "platform/files.h"
#include "vault/note/dates.h"

namespace datanotes {

// The commits that lead to HEAD by first parents, in the repository that holds a folder.
struct GitBranch {
  std::string folder;                // Absolute.
  std::vector<std::string> commits;  // Oldest first.

  // Throws unless there is such a repository, and it has commits, and is not shallow.
  static GitBranch Of(const std::string& folder);
};

// What a commit left at one path.
struct GitChange {
  std::string path;                    // From the branch's folder.
  FileType type = FileType::kMissing;  // kFolder for a submodule.
  std::string moved_from;              // Where git takes it to have been. That is a change too.
  bool moved_unchanged = false;
  std::string blob;  // Its id, if its text is wanted.
  // Nullopt if it is not wanted, or is longer than a note may be.
  std::optional<std::string> text;
};

struct GitCommit {
  size_t place = 0;  // In GitBranch::commits.
  Instant at = 0;    // When it was committed, which is what `git log --before` goes by.
  std::string author;
  std::string subject;
  std::vector<GitChange> changes;
};

// Streams the commits of a branch that touch some paths, oldest first, each against the one before
// it. Two runs of git work ahead of the reader, by a bounded amount.
class GitLog {
 public:
  // `paths` are files or folders below the branch's folder, which is ".". `branch` outlives this.
  GitLog(const GitBranch& branch, const std::vector<std::string>& paths,
         std::function<bool(const std::string& path)> wants_text);
  GitLog(const GitLog&) = delete;
  GitLog& operator=(const GitLog&) = delete;

  std::optional<GitCommit> Next();

 private:
  std::string CommitsToDiff();
  std::string BlobsToRead();
  bool ReadCommit();
  void ReadChange(std::vector<GitChange>& changes);
  std::optional<std::string> ReadBlob(const GitChange& change);

  const GitBranch& branch_;
  std::function<bool(const std::string&)> wants_text_;
  size_t commits_asked_ = 0;
  size_t place_ = 0;  // Of the last commit that was read.
  bool ended_ = false;
  std::deque<GitCommit> ahead_;  // Read, but for their texts.
  std::string unasked_blobs_;
  GitRun diffs_;
  GitRun blobs_;
};

}  // namespace datanotes
