#include "journal/commit/prepared_commit.h"

#include <utility>

#include "journal/commit/install.h"
#include "journal/store/prepared.h"
#include "vault/error.h"
#include "vault/path.h"
#include "vault/progress.h"

namespace datanotes {
namespace {

// Held for as long as the prepared commit has a living writer.
std::optional<FileLock> LockAlive(const Home& home, std::chrono::milliseconds timeout) {
  return FileLock::Take(std::string(FolderOf(home.store)), timeout);
}

std::vector<std::string> PathsOf(const Plan& plan) {
  std::vector<std::string> paths;
  for (const FileStep& step : plan.steps) {
    if (!step.from.empty()) paths.push_back(step.from);
    if (!step.to.empty() && step.to != step.from) paths.push_back(step.to);
  }
  return paths;
}

}  // namespace

PreparedCommit::PreparedCommit(Files& files, const Home& home, Snapshot start, Changeset changeset)
    : files_(files),
      start_(std::move(start)),
      changeset_(std::move(changeset)),
      plan_(MakePlan(start_, changeset_)),
      alive_(LockAlive(home, std::chrono::seconds(5))) {
  if (!alive_) Fail(Code::kBusy, "another process is committing to this store; try again");
  VerifyPlan(files_, plan_);

  // The plan lists the written notes first, in order, and the metastore last.
  std::vector<std::shared_ptr<const std::string>> texts;
  for (const Record& record : changeset_.written) texts.push_back(record.text);
  const std::string& metastore = changeset_.catalog->schema().text;
  Store& store = start_.store();
  SavePrepared(store, [&] {
    StoreTexts(start_, changeset_);
    for (size_t i = 0; i < texts.size(); ++i) {
      plan_.steps[i].front = changeset_.written[i].front;
      plan_.steps[i].body = changeset_.written[i].body;
    }
    if (plan_.changes_catalog) plan_.steps.back().body = changeset_.metastore_text;
    return EncodePlan(plan_);
  });
  // Staging comes after the plan is saved, so that no crash leaves a file that nobody knows of.
  try {
    StagePlan(files_, plan_, [&](size_t i) { return i < texts.size() ? *texts[i] : metastore; });
  } catch (...) {
    Discard();
    throw;
  }
}

Recorded PreparedCommit::Finish(const Snapshot& head) {
  InstallPlan(files_, plan_);
  const bool overtaken = head.head().commit != start_.head().commit;
  return RecordCommit(head, overtaken ? ReplayPlan(head, plan_) : std::move(changeset_));
}

void PreparedCommit::Discard() {
  const CallerScope uninterrupted(nullptr);
  try {
    UnstagePlan(files_, plan_);
  } catch (const Error&) {
    // A hidden file left behind is the lesser harm than a refused commit that happens after all.
    DiscardPrepared(start_.store());
    return;
  }
  DiscardPrepared(start_.store());
}

std::optional<Recorded> PreparedCommit::Recover(Files& files, const Home& home,
                                                const Snapshot& head,
                                                std::vector<std::string>& paths) {
  Store& store = head.store();
  if (!ReadPrepared(store)) return std::nullopt;
  const auto alive = LockAlive(home, std::chrono::milliseconds(0));
  // Its writer may have discarded it just before letting go.
  const auto bytes = alive ? ReadPrepared(store) : std::nullopt;
  if (!bytes) return std::nullopt;
  const Plan plan = DecodePlan(*bytes);
  paths = PathsOf(plan);
  ResumePlan(files, plan, [&](size_t i) { return NewTextOf(store, plan.steps[i]); });
  return RecordCommit(head, ReplayPlan(head, plan));
}

std::vector<std::string> PreparedCommit::paths() const { return PathsOf(plan_); }

}  // namespace datanotes
