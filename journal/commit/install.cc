#include "journal/commit/install.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "vault/error.h"
#include "vault/limits.h"
#include "vault/note/file_name.h"
#include "vault/parallel.h"
#include "vault/path.h"
#include "vault/text.h"

namespace datanotes {
namespace {

constexpr size_t kStepsPerBatch = 128;

// One step, and the hidden names that it uses.
class StepFiles {
 public:
  StepFiles(Files& files, const Plan& plan, size_t index)
      : files_(files),
        step_(plan.steps[index]),
        staged_(JoinPath(FolderOf(step_.from.empty() ? step_.to : step_.from),
                         fmt::format(".datanotes-{}-{}", plan.token, index))),
        aside_(staged_ + "-aside") {}

  const std::string& staged() const { return staged_; }

  void Stage(std::string_view text) { files_.WriteNew(staged_, text, step_.from); }

  // Swaps the new text in at the old path. False if the note has been edited.
  bool Rewrite() {
    if (!step_.writes()) return HoldsOld(step_.from);
    if (!files_.Exchange(staged_, step_.from)) {
      files_.Remove(staged_);
      return false;
    }
    return SettleDisplaced();
  }

  // Frees the old path: for good, or until Arrive.
  void Depart() {
    if (files_.Move(step_.from, aside_) && step_.to.empty()) Arrive();
  }

  // Ends what Depart began.
  void Arrive() {
    if (step_.to.empty() && HoldsOld(aside_)) {
      files_.Remove(aside_);
    } else if ((step_.to.empty() || !files_.Move(aside_, step_.to)) &&
               !files_.Move(aside_, step_.from)) {
      Rescue(aside_);
    }
  }

  void Create() {
    if (!files_.Move(staged_, step_.to)) files_.Remove(staged_);
  }

  enum class Progress { kOver, kStaged, kRewritten, kAside };

  // Learns from the disk how far the step came, and stages it again if that was not far.
  Progress Resume(std::string_view text) {
    if (Exists(aside_)) {
      if (step_.writes()) ClearStaged(text);
      return Progress::kAside;
    }
    if (step_.writes() && !step_.from.empty() && Holds(step_.from, step_.new_digest) &&
        Exists(staged_) && !Holds(staged_, step_.new_digest)) {
      return SettleDisplaced() ? Progress::kRewritten : Progress::kOver;
    }
    ClearStaged(text);
    if (!step_.to.empty() && Holds(step_.to, step_.new_digest)) return Progress::kOver;
    if (step_.writes() && step_.moves() && Holds(step_.from, step_.new_digest)) {
      return Progress::kRewritten;
    }
    if (!step_.from.empty() &&
        (!HoldsOld(step_.from) ||
         StatPath(files_, step_.from).stamp.modified != step_.old_modified)) {
      return Progress::kOver;
    }
    if (step_.writes()) Stage(text);
    return Progress::kStaged;
  }

 private:
  bool Exists(const std::string& path) { return StatPath(files_, path).type != FileType::kMissing; }

  bool Holds(const std::string& path, uint64_t digest) {
    if (StatPath(files_, path).stamp.size > static_cast<int64_t>(kMaxNoteBytes)) return false;
    const auto file = files_.Read(path, kMaxNoteBytes);
    return file && Digest(file->bytes) == digest;
  }

  // A writer is asked for first: once there is none, the bytes are final.
  bool HoldsOld(const std::string& path) {
    return !files_.HasWriter(path) && Holds(path, step_.old_digest);
  }

  // The staged name has what the note held. That goes only if it is the old text; else it goes
  // back.
  bool SettleDisplaced() {
    if (HoldsOld(staged_)) {
      files_.Remove(staged_);
      return true;
    }
    if (files_.Exchange(staged_, step_.from) && !files_.HasWriter(staged_) &&
        Holds(staged_, step_.new_digest)) {
      files_.Remove(staged_);
    } else {
      Rescue(staged_);
    }
    return false;
  }

  // Removes the staged file if it is ours, whole or torn, or the old text.
  void ClearStaged(std::string_view text) {
    const auto file = files_.Read(staged_, kMaxNoteBytes);
    if (!file) return;
    const std::string_view bytes = file->bytes;
    if (text.starts_with(bytes.substr(0, bytes.find('\0'))) || Digest(bytes) == step_.old_digest) {
      files_.Remove(staged_);
    } else {
      Rescue(staged_);
    }
  }

  // Two hand edits have crossed ours. This one stays, where check_table will point to it.
  void Rescue(const std::string& hidden) {
    const std::string stem =
        fmt::format("{} (conflicted copy)", WithoutMd(step_.from.empty() ? step_.to : step_.from));
    files_.Move(hidden, FreePath(stem, [&](const std::string& path) { return Exists(path); }));
  }

  Files& files_;
  const FileStep& step_;
  std::string staged_;
  std::string aside_;
};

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
  each(Progress::kStaged, [](const FileStep& step, StepFiles step_files) {
    if (step.from.empty()) return Progress::kStaged;
    return step_files.Rewrite() && step.from != step.to ? Progress::kRewritten : Progress::kOver;
  });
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
    FileStep& step = plan.steps[i];
    if (!step.from.empty()) {
      if (files.HasWriter(step.from)) FailEdited(step.from, "is being written");
      const auto file = files.Read(step.from, kMaxNoteBytes);
      if (!file) FailEdited(step.from, "was moved or deleted");
      if (Digest(file->bytes) != step.old_digest) FailEdited(step.from, "was edited");
      step.old_modified = file->stamp.modified;
    }
    if (!step.to.empty() && step.to != step.from && !vacated.contains(Fold(step.to)) &&
        StatPath(files, step.to).type != FileType::kMissing) {
      FailEdited(step.to, "was created");
    }
  });
  std::set<std::string> missing;
  for (std::string folder : FoldersOf(plan)) {
    for (; !folder.empty() && StatPath(files, folder).type != FileType::kFolder;
         folder = FolderOf(folder)) {
      missing.insert(folder);
    }
  }
  plan.new_folders.assign(missing.begin(), missing.end());
}

void StagePlan(Files& files, const Plan& plan, const StepTexts& texts) {
  for (const std::string& folder : plan.new_folders) files.MakeFolder(folder);
  std::vector<std::string> staged(plan.steps.size());
  ParallelFor("writing notes", plan.steps.size(), kStepsPerBatch, [&](size_t i) {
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
  for (const std::string& folder : plan.new_folders) files.MakeFolder(folder);
  for (const std::string& folder : FoldersOf(plan)) files.Remove(ProbePath(plan, folder));
  std::vector<Progress> progress;
  std::vector<std::string> staged;
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    StepFiles step(files, plan, i);
    progress.push_back(step.Resume(plan.steps[i].writes() ? texts(i) : ""));
    if (progress.back() == Progress::kStaged) staged.push_back(step.staged());
  }
  files.Sync(staged);
  FinishSteps(files, plan, std::move(progress));
}

}  // namespace datanotes
