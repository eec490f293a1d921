#include "journal/import/git_log.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace datanotes {
namespace {

// What a run of git is given at a time.
constexpr size_t kGitInputBytes = 4096;
// diff-tree repeats a line that names no commit, and so shows that it has come to the end.
constexpr std::string_view kEndOfDiffs = "#\n";

std::vector<std::string> DiffTreeArguments(const std::vector<std::string>& paths) {
  // The search for moved and edited files is quadratic, so -l bounds it.
  std::vector<std::string> arguments{"diff-tree",
                                     "--stdin",
                                     "-r",
                                     "-z",
                                     "--root",
                                     "--relative",
                                     "--no-abbrev",
                                     "--find-renames",
                                     "-l5000",
                                     "--ignore-submodules=none",
                                     "--encoding=UTF-8",
                                     "--format=%H%x00%ct%x00%an%x00%s",
                                     "--"};
  arguments.insert(arguments.end(), paths.begin(), paths.end());
  return arguments;
}

FileType TypeOfGitMode(std::string_view mode) {
  if (mode.starts_with("10")) return FileType::kFile;
  if (mode.starts_with("12")) return FileType::kSymlink;
  return mode.starts_with("16") ? FileType::kFolder : FileType::kMissing;
}

// 0 for what is no time, and none so late that it would overflow.
Instant InstantOfSeconds(std::string_view digits) {
  constexpr int64_t kLatest = int64_t{1} << 40;
  return std::clamp<int64_t>(ParseWhole<int64_t>(digits).value_or(0), 0, kLatest) * 1000;
}

std::string FindHead(const std::string& folder) {
  GitRun git(folder, {"rev-parse", "--is-inside-work-tree", "--is-shallow-repository", "--verify",
                      "--quiet", "HEAD^{commit}"});
  if (git.Find('\n') != "true") {
    const std::string complaint = git.Complaint();
    Fail(Code::kInvalid,
         "git finds no repository with '{}' in its working tree{}; open a vault that is in git",
         folder, complaint.empty() ? "" : fmt::format(" ({})", complaint));
  }
  if (git.Until('\n') == "true") {
    Fail(Code::kInvalid,
         "the repository of '{}' is a shallow clone, which lacks the older commits; run `git fetch "
         "--unshallow` first",
         folder);
  }
  const auto head = git.Find('\n');
  if (!head) {
    Fail(Code::kInvalid, "the branch of '{}' has no commit, so there is nothing to import", folder);
  }
  return std::string(*head);
}

}  // namespace

GitBranch GitBranch::Of(const std::string& folder) {
  const std::string head = FindHead(folder);
  GitRun git(folder, {"rev-list", "--first-parent", "--reverse", head, "--"});
  GitBranch branch{.folder = folder};
  while (branch.commits.emplace_back(git.Until('\n')) != head) {
  }
  return branch;
}

GitLog::GitLog(const GitBranch& branch, const std::vector<std::string>& paths,
               std::function<bool(const std::string& path)> wants_text)
    : branch_(branch),
      wants_text_(std::move(wants_text)),
      diffs_(branch.folder, DiffTreeArguments(paths), [this] { return CommitsToDiff(); }),
      blobs_(branch.folder, {"cat-file", "--batch", "--buffer"}, [this] { return BlobsToRead(); }) {
}

// Each is named with the parent to compare it with, so that a merge is like any other.
std::string GitLog::CommitsToDiff() {
  const std::vector<std::string>& commits = branch_.commits;
  std::string lines;
  for (; commits_asked_ < commits.size() && lines.size() < kGitInputBytes; ++commits_asked_) {
    lines += commits[commits_asked_];
    if (commits_asked_ > 0) lines.append(" ").append(commits[commits_asked_ - 1]);
    lines += '\n';
    if (commits_asked_ + 1 == commits.size()) lines += kEndOfDiffs;
  }
  return lines;
}

std::string GitLog::BlobsToRead() {
  while (unasked_blobs_.size() < kGitInputBytes && ReadCommit()) {
  }
  return std::exchange(unasked_blobs_, {});
}

bool GitLog::ReadCommit() {
  constexpr size_t kMostWordBytes = 1024;
  ended_ = ended_ || diffs_.Peek() == kEndOfDiffs.front();
  if (ended_) return false;
  const std::string_view id = diffs_.Until('\0');
  while (place_ < branch_.commits.size() && branch_.commits[place_] != id) ++place_;
  Ensure(place_ < branch_.commits.size());
  GitCommit commit{.place = place_, .at = InstantOfSeconds(diffs_.Until('\0'))};
  commit.author = CutUtf8(diffs_.Until('\0'), kMostWordBytes);
  commit.subject = CutUtf8(diffs_.Until('\0'), kMostWordBytes);
  if (diffs_.Peek() == '\n') diffs_.Skip(1);
  while (diffs_.Peek() == ':') ReadChange(commit.changes);
  ahead_.push_back(std::move(commit));
  return true;
}

// ":100644 100644 <old id> <new id> R100", then a path or, for a rename, two.
void GitLog::ReadChange(std::vector<GitChange>& changes) {
  diffs_.Until(' ');
  GitChange change{.type = TypeOfGitMode(diffs_.Until(' '))};
  diffs_.Until(' ');
  std::string blob(diffs_.Until(' '));
  const std::string status(diffs_.Until('\0'));
  if (status.starts_with('R')) {
    change.moved_from = diffs_.Until('\0');
    change.moved_unchanged = status == "R100";
    changes.push_back({.path = change.moved_from});
  }
  change.path = diffs_.Until('\0');
  if (change.type == FileType::kFile && wants_text_(change.path)) {
    unasked_blobs_.append(blob).append("\n");
    change.blob = std::move(blob);
  }
  changes.push_back(std::move(change));
}

// "<id> blob <size>", the bytes, and a line end; or "<id> missing".
std::optional<std::string> GitLog::ReadBlob(const GitChange& change) {
  const std::string_view header = blobs_.Until('\n');
  Ensure(header.starts_with(change.blob));
  const auto size = ParseWhole<size_t>(header.substr(header.rfind(' ') + 1));
  if (!size) {
    FailIncompleteRepository(branch_.folder, fmt::format("it lacks a text of '{}'", change.path));
  }
  std::optional<std::string> text;
  if (*size <= kMaxNoteBytes) text = blobs_.Bytes(*size);
  blobs_.Skip(text ? 1 : *size + 1);
  return text;
}

std::optional<GitCommit> GitLog::Next() {
  if (ahead_.empty() && !ReadCommit()) return std::nullopt;
  GitCommit commit = std::move(ahead_.front());
  ahead_.pop_front();
  for (GitChange& change : commit.changes) {
    if (!change.blob.empty()) change.text = ReadBlob(change);
  }
  return commit;
}

}  // namespace datanotes
