#include "journal/import/commit_reader.h"

#include <chrono>
#include <system_error>
#include <utility>

namespace datanotes {
namespace {

// The thread rests once it is this far ahead.
constexpr size_t kMostQueuedBytes = size_t{256} << 10;

size_t BytesOfCommit(const GitCommit& commit) {
  size_t bytes = sizeof(IncomingCommit);
  for (const GitChange& change : commit.changes) {
    bytes += sizeof(GitChange) + (change.text ? change.text->size() : 0);
  }
  return bytes;
}

}  // namespace

CommitReader::CommitReader(const GitBranch& branch, const PastMetastores& metastores)
    : metastores_(metastores), log_(branch, {"."}, IsReadAtImport) {
  try {
    thread_ = env().StartThread([this] { Run(); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): Next does its work.
  }
}

CommitReader::~CommitReader() {
  stopping_ = true;
  emptied_.Raise();
  if (thread_.joinable()) thread_.join();
}

std::optional<IncomingCommit> CommitReader::Next(std::shared_ptr<const Catalog> catalog) {
  constexpr std::chrono::milliseconds kBetweenLooks(10);
  {
    const MutexLock lock(mutex_);
    catalog_.swap(catalog);
  }
  while (taken_.empty() && !TakeQueue()) {
    CheckInterrupt();
    if (thread_.joinable()) {
      filled_.Wait(kBetweenLooks);
    } else {
      ReadOne();
    }
  }
  if (taken_.empty()) return std::nullopt;
  IncomingCommit commit = std::move(taken_.front());
  taken_.pop_front();
  return commit;
}

bool CommitReader::TakeQueue() {
  const MutexLock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  taken_.swap(queue_);
  queued_bytes_ = 0;
  emptied_.Raise();
  return !taken_.empty() || ended_;
}

void CommitReader::Run() noexcept {
  const CallerScope scope(this);
  try {
    while (!stopping_) {
      if (!HasRoom()) {
        emptied_.Wait(std::chrono::seconds(1));
      } else if (!ReadOne()) {
        break;
      }
    }
  } catch (...) {
    const MutexLock lock(mutex_);
    failure_ = std::current_exception();
  }
  filled_.Raise();
}

bool CommitReader::HasRoom() {
  const MutexLock lock(mutex_);
  return queued_bytes_ < kMostQueuedBytes;
}

bool CommitReader::ReadOne() {
  std::optional<GitCommit> next = log_.Next();
  MutexLock lock(mutex_);
  ended_ = !next;
  if (!next) return false;
  const std::shared_ptr<const Catalog> catalog = catalog_;
  lock.Unlock();

  const size_t bytes = BytesOfCommit(*next);
  IncomingCommit commit{*std::move(next)};
  if (catalog && metastores_.At(commit.place).IsOf(catalog->schema())) commit.ReadNotes(catalog);

  lock.Relock();
  queue_.push_back(std::move(commit));
  queued_bytes_ += bytes;
  lock.Unlock();
  filled_.Raise();
  return true;
}

}  // namespace datanotes
