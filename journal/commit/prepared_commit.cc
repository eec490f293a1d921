#include "journal/commit/prepared_commit.h"

#include <array>
#include <memory>
#include <utility>

#include "journal/commit/install.h"
#include "journal/store/prepared.h"
#include "vault/error.h"
#include "vault/path.h"
#include "vault/progress.h"
#include "vault/test_control.h"

namespace datanotes {
namespace {

// Held for as long as the prepared commit has a living writer.
std::optional<FileLock> LockAlive(const Home& home, std::chrono::milliseconds timeout) {
  return FileLock::Take(std::string(FolderOf(home.store)), timeout);
}

FileLock TakeAliveLock(const Home& home) {
  auto lock = LockAlive(home, std::chrono::seconds(5));
  if (!lock) Fail(Code::kBusy, "another process is committing to this store; try again");
  return *std::move(lock);
}

// An empty file beside the store, which says that a plan is not to be carried out. A full disk that
// keeps the store from forgetting the plan still takes this.
class DiscardMark {
 public:
  DiscardMark(const Home& home, const Plan& plan)
      : files_(OpenDisk(std::string(FolderOf(home.store)))), name_("discarded-" + plan.token) {}

  bool IsSet() const { return StatPath(*files_, name_).type != FileType::kMissing; }
  void Set() const {
    files_->WriteNew(name_, "", "");
    files_->Sync(std::array<std::string, 1>{""});
  }
  void Clear() const { files_->Remove(name_); }

 private:
  std::unique_ptr<Files> files_;
  std::string name_;
};

void DiscardPlan(Files& files, Store& store, const Plan& plan) {
  try {
    UnstagePlan(files, plan);
  } catch (const Error& error) {
    // A hidden file in a folder that has been closed to us must not hold up every later commit.
    if (error.code() != Code::kDenied) throw;
  }
  DiscardPrepared(store);
}

}  // namespace

PreparedCommit::PreparedCommit(Files& files, const Home& home, Snapshot start, Changeset changeset)
    : files_(files),
      home_(home),
      start_(std::move(start)),
      changeset_(std::move(changeset)),
      plan_(MakePlan(start_, changeset_)),
      alive_(TakeAliveLock(home)) {
  VerifyPlan(files_, plan_);

  // The plan lists the written notes first, in order, and the metastore last.
  std::vector<std::shared_ptr<const std::string>> texts;
  const std::string& metastore = changeset_.catalog->schema().text;
  Store& store = start_.store();
  SavePrepared(store, [&] {
    texts = StoreTexts(start_, changeset_);
    for (size_t i = 0; i < texts.size(); ++i) {
      plan_.steps[i].front = changeset_.written[i]->front;
      plan_.steps[i].body = changeset_.written[i]->body;
    }
    if (plan_.changes_catalog) plan_.steps.back().body = changeset_.metastore_text;
    return EncodePlan(plan_);
  });
  PausePoint("plan_saved");
  // Staging comes after the plan is saved, so that no crash leaves a file that nobody knows of.
  try {
    StagePlan(files_, plan_, [&](size_t i) { return i < texts.size() ? *texts[i] : metastore; });
  } catch (...) {
    try {
      Discard();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the cause.
    }
    throw;
  }
}

void PreparedCommit::Install() {
  // Whoever gets the store's lock next must not take a writer that died here for one at work.
  alive_.reset();
  InstallPlan(files_, plan_);
  PausePoint("installed");
}

Recorded PreparedCommit::AddToLog(const Snapshot& head) {
  const bool overtaken = head.head().commit != start_.head().commit;
  return RecordCommit(head, overtaken ? ReplayPlan(head, plan_) : std::move(changeset_));
}

void PreparedCommit::Discard() {
  const CallerScope uninterrupted(nullptr);
  try {
    DiscardPlan(files_, start_.store(), plan_);
  } catch (...) {
    DiscardMark(home_, plan_).Set();
    throw;
  }
}

Leftover FindLeftover(Files& files, const Home& home, Store& store) {
  if (!HasPrepared(store)) return {};
  const auto alive = LockAlive(home, std::chrono::milliseconds(0));
  if (!alive) return {.has_writer = true};
  // Its writer may have discarded it just before letting go.
  const auto bytes = ReadPrepared(store);
  if (!bytes) return {};
  Plan plan = DecodePlan(*bytes);
  const DiscardMark mark(home, plan);
  if (!mark.IsSet()) {
    store.SyncLog();  // Its writer may have died between writing the plan and syncing it.
    return {.plan = std::move(plan)};
  }
  DiscardPlan(files, store, plan);
  mark.Clear();
  return {};
}

void AwaitLastWriter(const Home& home) { TakeAliveLock(home); }

}  // namespace datanotes
