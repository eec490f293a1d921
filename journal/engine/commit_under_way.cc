#include "journal/engine/commit_under_way.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "journal/capture/metastore_file.h"
#include "journal/commit/plan.h"
#include "journal/commit/step_files.h"
#include "platform/env.h"
#include "platform/parallel.h"

namespace datanotes {

// A lock on a range, since that can be asked about without taking it.
Installing::Installing(const Home& home)
    : file_(env().OpenShared(home.store_lock, SharedFile::Opening::kRead)) {
  file_->Lock(SharedFile::Hold::kShared, 0, 1);
}

bool Installing::IsShown(const Home& home) {
  return env().OpenShared(home.store_lock, SharedFile::Opening::kRead)->HoldOfOthers(0, 1) !=
         SharedFile::Hold::kNone;
}

CommitUnderWay::CommitUnderWay(std::string plan) : plan_(std::move(plan)) {
  const Plan decoded = DecodePlan(plan_);
  for (size_t i = 0; i < decoded.steps.size(); ++i) {
    const FileStep& step = decoded.steps[i];
    if (step.unread) paths_[Fold(HiddenPath(decoded, i, Hidden::kAside))].any = true;
    for (const std::string* path : {&step.from, &step.to}) {
      if (path->empty()) continue;
      Contents& contents = paths_[Fold(*path)];
      contents.digests.insert(contents.digests.end(), {step.old_digest, step.new_digest});
      contents.none = contents.none || step.from != step.to;
      contents.any = contents.any || step.unread;
    }
  }
  if (decoded.changes_catalog) metastore_ = decoded.steps.back().to;
}

bool CommitUnderWay::Explains(const Contents& contents, Files& files,
                              const FileDifference& difference) {
  if (contents.any) return true;
  try {
    const auto file = files.Read(difference.path, kMaxNoteBytes);
    if (!file) return contents.none;
    const uint64_t digest = Digest(file->bytes);
    return std::ranges::find(contents.digests, digest) != contents.digests.end() ||
           (difference.known && difference.known->header().digest == digest);
  } catch (const Error&) {
    return false;
  }
}

std::optional<PathsToCheck> CommitUnderWay::Besides(
    Files& files, const std::vector<FileDifference>& differences) const {
  PathsToCheck others;
  std::vector<std::pair<const FileDifference*, const Contents*>> own;
  for (const FileDifference& difference : differences) {
    if (difference.fault) return std::nullopt;
    if (const auto path = paths_.find(Fold(difference.path)); path != paths_.end()) {
      own.emplace_back(&difference, &path->second);
    } else {
      others.files.insert(difference.path);
    }
  }
  const FileDifference metastore{.path = metastore_};
  if (metastore_.empty()) {
    others.files.emplace(kMetastoreName);
  } else {
    own.emplace_back(&metastore, &paths_.at(Fold(metastore_)));
  }
  std::atomic<bool> explained = true;
  ParallelFor("reading notes", own.size(), 256, [&](size_t i) {
    if (explained && !Explains(*own[i].second, files, *own[i].first)) explained = false;
  });
  return explained ? std::optional(std::move(others)) : std::nullopt;
}

}  // namespace datanotes
