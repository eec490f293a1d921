#include "journal/commit/install.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "journal/commit/step_files.h"
#include "vault/error.h"
#include "vault/limits.h"
#include "vault/parallel.h"
#include "vault/path.h"
#include "vault/text.h"

namespace datanotes {
namespace {

constexpr size_t kStepsPerBatch = 128;

using Progress = StepFiles::Progress;

[[noreturn]] void FailEdited(const std::string& path, std::string_view how) {
  Fail(Code::kConstraint, "'{}' {} outside this transaction; run it again", path, how);
}

// The folders whose entries the plan changes.
std::vector<std::string> FoldersOf(const Plan& plan) {
  std::set<std::string_view> folders;
  for (const FileStep& step : plan.steps) {
    if (!step.writes() && step.from == step.to) continue;
    if (!step.from.empty()) folders.insert(FolderOf(step.from));
    if (!step.to.empty()) folders.insert(FolderOf(step.to));
  }
  for (const std::string& folder : plan.new_folders) folders.insert(FolderOf(folder));
  return {folders.begin(), folders.end()};
}

std::string ProbePath(const Plan& plan, const std::string& folder) {
  return JoinPath(folder, fmt::format(".datanotes-{}-probe", plan.token));
}

std::unordered_set<std::string> FoldedPaths(const Plan& plan, std::string FileStep::*side) {
  std::unordered_set<std::string> paths;
  for (const FileStep& step : plan.steps) {
    if (step.from != step.to) paths.insert(Fold(step.*side));
  }
  return paths;
}

// Texts first, then the moves, then the new notes, so that each finds its path free.
void FinishSteps(Files& files, const Plan& plan, std::vector<Progress> progress) {
  const auto each = [&](Progress from, const auto& advance) {
    for (size_t i = 0; i < plan.steps.size(); ++i) {
      if (progress[i] == from) progress[i] = advance(plan.steps[i], StepFiles(files, plan, i));
    }
  };
  // Rewrites do not depend on each other, and freeing a displaced file's blocks may wait for the
  // disk.
  const auto rewrite = [&](size_t i) {
    const FileStep& step = plan.steps[i];
    if (progress[i] != Progress::kStaged || step.from.empty()) return;
    const bool goes_on = StepFiles(files, plan, i).Rewrite() && step.from != step.to;
    progress[i] = goes_on ? Progress::kRewritten : Progress::kOver;
  };
  ParallelFor("installing notes", plan.steps.size(), kStepsPerBatch, rewrite, Bound::kByDisk);
  const auto wanted = FoldedPaths(plan, &FileStep::to);
  each(Progress::kRewritten, [&](const FileStep& step, StepFiles step_files) {
    if (!step.to.empty() && !wanted.contains(Fold(step.from))) return Progress::kRewritten;
    step_files.Depart();
    return step.to.empty() ? Progress::kOver : Progress::kAside;
  });
  each(Progress::kRewritten, [&](const FileStep& step, const StepFiles& /*step_files*/) {
    files.Move(step.from, step.to);
    return Progress::kOver;
  });
  each(Progress::kAside, [](const FileStep& /*step*/, StepFiles step_files) {
    step_files.Arrive();
    return Progress::kOver;
  });
  each(Progress::kStaged, [](const FileStep& /*step*/, StepFiles step_files) {
    step_files.Create();
    return Progress::kOver;
  });
  files.Sync(FoldersOf(plan));
}

}  // namespace

void VerifyPlan(Files& files, Plan& plan) {
  const auto vacated = FoldedPaths(plan, &FileStep::from);
  ParallelFor("checking notes", plan.steps.size(), kStepsPerBatch, [&](size_t i) {
    const FileStep& step = plan.steps[i];
    if (!step.from.empty()) {
      if (files.HasWriter(step.from)) FailEdited(step.from, "is being written");
      const auto file = files.Read(step.from, kMaxNoteBytes);
      if (!file) FailEdited(step.from, "was moved or deleted");
      if (Digest(file->bytes) != step.old_digest) FailEdited(step.from, "was edited");
    }
    if (!step.to.empty() && step.to != step.from && !vacated.contains(Fold(step.to)) &&
        StatPath(files, step.to).type != FileType::kMissing) {
      Fail(Code::kConstraint,
           "the path '{}' has been taken, by a folder or outside this transaction; run it again or "
           "choose another",
           step.to);
    }
  });
  std::set<std::string> missing;
  for (std::string folder : FoldersOf(plan)) {
    for (; !folder.empty() && StatPath(files, folder).type != FileType::kFolder;
         folder = FolderOf(folder)) {
      missing.insert(folder);
    }
  }
  for (const FileStep& step : plan.steps) {
    if (missing.contains(step.to)) {
      Fail(Code::kConstraint, "'{}' cannot be both a note and a folder; choose another path",
           step.to);
    }
  }
  plan.new_folders.assign(missing.begin(), missing.end());
}

void StagePlan(Files& files, const Plan& plan, const StepTexts& texts) {
  for (const std::string& folder : plan.new_folders) files.MakeFolder(folder);
  std::vector<std::string> staged(plan.steps.size());
  ParallelFor("writing notes", plan.steps.size(), kStepsPerBatch, [&](size_t i) {
    // Only a folder that exists can say that a name is too long for it.
    if (!plan.new_folders.empty()) StatPath(files, plan.steps[i].to);
    if (!plan.steps[i].writes()) return;
    StepFiles step(files, plan, i);
    step.Stage(texts(i));
    staged[i] = step.staged();
  });
  std::erase(staged, "");

  std::set<std::string_view> proven;
  for (const std::string& path : staged) proven.insert(FolderOf(path));
  for (const std::string& folder : FoldersOf(plan)) {
    if (proven.contains(folder)) continue;
    files.WriteNew(ProbePath(plan, folder), "", "");
    files.Remove(ProbePath(plan, folder));
  }
  files.Sync(staged);
}

void UnstagePlan(Files& files, const Plan& plan) {
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    if (plan.steps[i].writes()) files.Remove(StepFiles(files, plan, i).staged());
  }
  const std::vector<std::string> folders = FoldersOf(plan);
  for (const std::string& folder : folders) files.Remove(ProbePath(plan, folder));
  std::for_each(plan.new_folders.rbegin(), plan.new_folders.rend(),
                [&](const std::string& folder) { files.RemoveEmptyFolder(folder); });
  files.Sync(folders);
}

void InstallPlan(Files& files, const Plan& plan) {
  FinishSteps(files, plan, std::vector(plan.steps.size(), Progress::kStaged));
}

void ResumePlan(Files& files, const Plan& plan, const StepTexts& texts) {
  std::set<std::string> above;  // Any folder may have to be made again.
  for (std::string folder : FoldersOf(plan)) {
    files.Remove(ProbePath(plan, folder));
    while (!folder.empty()) above.insert(folder = FolderOf(folder));
  }
  std::vector<Progress> progress;
  std::vector<std::string> unsynced(above.begin(), above.end());
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    StepFiles step(files, plan, i);
    progress.push_back(step.Resume(plan.steps[i].writes() ? texts(i) : ""));
    if (progress.back() == Progress::kStaged) unsynced.push_back(step.staged());
  }
  files.Sync(unsynced);
  FinishSteps(files, plan, std::move(progress));
}

}  // namespace datanotes
