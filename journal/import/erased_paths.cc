#include "journal/import/erased_paths.h"

#include <utility>
#include <vector>

#include "base/error.h"
#include "journal/store/log.h"
#include "journal/store/succession.h"

namespace datanotes {

ErasedPaths::ErasedPaths(Store& store, const GitBranch& branch)
    : store_(store), erasures_(CountErasures(store)) {
  if (erasures_ == 0) return;
  struct Moved {
    std::string from;
    std::string to;
    size_t place;
    Instant at;
  };
  std::vector<Moved> moves;
  GitLog log(branch, {"."}, [](const std::string& /*path*/) { return false; });
  while (const auto commit = log.Next()) {
    for (const GitChange& change : commit->changes) {
      if (change.moved_from.empty()) continue;
      moves.push_back({change.moved_from, change.path, commit->place, commit->at});
    }
  }
  for (auto move = moves.rbegin(); move != moves.rend(); ++move) {
    if (Covers(move->to, move->place, move->at)) former_.try_emplace(move->from, move->place);
  }
}

bool ErasedPaths::Covers(const std::string& path, size_t place, Instant at) const {
  const auto former = former_.find(path);
  return (former != former_.end() && place < former->second) || ErasedAt(store_, path) >= at;
}

size_t ErasedPaths::Censor(GitCommit& commit) const {
  if (erasures_ == 0) return 0;
  size_t count = 0;
  for (GitChange& change : commit.changes) {
    // A deletion is of the note that had the path until then.
    const bool deletes = change.type == FileType::kMissing;
    if (deletes ? !Covers(change.path, commit.place - 1, commit.at - 1)
                : !Covers(change.path, commit.place, commit.at)) {
      continue;
    }
    commit.subject.clear();
    if (deletes) continue;
    change = {.path = std::move(change.path)};
    ++count;
  }
  return count;
}

void ErasedPaths::RequireCurrent(Store& store) const {
  if (CountErasures(store) != erasures_) {
    Fail(Code::kBusy, "a note was erased while git's history was being read; run it again");
  }
}

}  // namespace datanotes
