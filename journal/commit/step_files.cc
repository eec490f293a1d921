#include "journal/commit/step_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "platform/await.h"
#include "vault/note/file_name.h"

namespace datanotes {
namespace {

constexpr const char* kSparedByEdit = "it was edited during the commit, and so is not deleted";

const FileStep* StepAt(const std::unordered_map<std::string, const FileStep*>& steps,
                       const std::string& path) {
  const auto found = steps.empty() ? steps.end() : steps.find(Fold(path));
  return found == steps.end() ? nullptr : found->second;
}

}  // namespace

std::string HiddenPath(const Plan& plan, size_t step, Hidden which) {
  constexpr std::array kSuffixes{"", "-merged", "-original", "-aside"};
  const FileStep& at = plan.steps[step];
  // Nothing could make an unread file again, so it must not pass for litter after a crash.
  return JoinPath(FolderOf(at.from.empty() ? at.to : at.from),
                  fmt::format("{}datanotes-{}-{}{}", at.unread ? "" : ".", plan.token, step,
                              kSuffixes.at(static_cast<size_t>(which))));
}

Installation::Installation(Files& files, const Plan& plan, PlanTexts texts)
    : files(files), plan(plan), texts(std::move(texts)) {
  for (const FileStep& step : plan.steps) {
    if (step.unread) stat_marks.insert(step.old_digest);
    if (step.from == step.to) continue;
    if (!step.from.empty()) leaving[Fold(step.from)] = &step;
    if (!step.to.empty()) coming[Fold(step.to)] = &step;
  }
}

bool Installation::AwaitBriefly(const std::function<bool()>& done) {
  constexpr std::chrono::milliseconds kLongestWait(50);
  constexpr int kMostInVain = 20;
  if (Await(waits_in_vain_ < kMostInVain ? kLongestWait : kLongestWait * 0, done)) return true;
  ++waits_in_vain_;
  return false;
}

StepFiles::StepFiles(Installation& job, size_t index)
    : job(job),
      files(job.files),
      step(job.plan.steps[index]),
      progress(step.writes() ? Progress::kStaged : Progress::kRewritten),
      index_(index) {}

const FileStep* StepFiles::Successor() const { return StepAt(job.coming, step.from); }

const FileStep* StepFiles::Predecessor() const { return StepAt(job.leaving, step.to); }

bool StepFiles::Exists(const std::string& path) const {
  return StatPath(files, path).type != FileType::kMissing;
}

std::optional<std::string> StepFiles::Read(const std::string& path) const {
  try {
    auto file = files.Read(path, kMaxNoteBytes);
    return file ? std::optional(std::move(file->bytes)) : std::nullopt;
  } catch (const Error& error) {
    if (error.code() != Code::kTooBig) throw;
    return std::nullopt;
  }
}

bool StepFiles::Holds(const std::string& path, uint64_t digest) const {
  if (job.stat_marks.contains(digest)) {
    const FolderEntry file = StatPath(files, path);
    return file.type == FileType::kFile &&
           (digest == StatMark(file.stamp, false) || digest == StatMark(file.stamp, true));
  }
  const auto bytes = Read(path);
  return bytes && Digest(*bytes) == digest;
}

bool StepFiles::RestsAt(const std::string& path, uint64_t digest) const {
  return job.AwaitBriefly([&] { return !files.HasWriter(path); }) && Holds(path, digest);
}

void StepFiles::Stage() const { files.WriteNew(hidden(Hidden::kStaged), NewText(), step.from); }

void StepFiles::MakeWay() const {
  if (step.to == step.from) return;
  for (size_t end = 0; (end = step.to.find('/', end + 1)) != std::string::npos;) {
    files.MakeFolder(step.to.substr(0, end));
  }
}

void StepFiles::Depart() {
  if (step.from == step.to) {
    progress = Progress::kOver;
  } else if (step.removes() && Exists(step.from) && !Holds(step.from, step.old_digest)) {
    conflicts_.push_back({step.from, "", kSparedByEdit});
    progress = Progress::kOver;
  } else if (step.to.empty() || Successor() != nullptr) {
    if (files.Move(step.from, hidden(Hidden::kAside))) {
      progress = Progress::kAside;
    } else if (step.to.empty()) {
      progress = Progress::kOver;
    }
  }
}

void StepFiles::Arrive() {
  const bool aside = std::exchange(progress, Progress::kOver) == Progress::kAside;
  const std::string at = aside ? hidden(Hidden::kAside) : step.from;
  // An editor that is saving the note may have it away for a moment.
  const auto is_there = [&] { return Exists(at); };
  const bool departed = aside || Successor() == nullptr;
  if (departed &&
      (files.Move(at, step.to) || (job.AwaitBriefly(is_there) && files.Move(at, step.to)))) {
    if (step.trashes()) SpareEdit();
    return;
  }
  if (!departed || !is_there()) {
    conflicts_.push_back({step.from, "", "it was moved or deleted during the commit"});
    return;
  }
  const bool stays = !aside || files.Move(at, step.from);
  conflicts_.push_back({step.to, stays ? step.from : MakeCopy(at, step.to),
                        "the path was taken during the commit; move the note by hand"});
}

// A save may have landed just before the note went to the trash.
void StepFiles::SpareEdit() {
  if (RestsAt(step.to, step.old_digest) || Holds(step.to, step.old_digest)) return;
  // Its path may be promised to another note.
  const bool back = Successor() == nullptr && files.Move(step.to, step.from);
  conflicts_.push_back({step.from, back ? "" : step.to,
                        back ? kSparedByEdit : "it was edited during the commit; see the copy"});
}

void StepFiles::Create() {
  progress = Progress::kOver;
  const std::string staged = hidden(Hidden::kStaged);
  if (files.Move(staged, step.to)) return;
  if (Holds(step.to, step.new_digest)) {
    files.Remove(staged);
  } else {
    GiveWay(Exists(step.to) ? "the path was taken" : "its staged file was deleted");
  }
}

void StepFiles::Erase() {
  progress = Progress::kOver;
  const std::string aside = hidden(Hidden::kAside);
  if (RestsAt(aside, step.old_digest) || Holds(aside, step.old_digest)) {
    files.Remove(aside);
  } else if (files.Move(aside, step.from)) {
    conflicts_.push_back({step.from, "", kSparedByEdit});
  } else {
    Rescue(aside);
  }
}

void StepFiles::GiveWay(std::string_view what_happened) {
  const std::string staged = hidden(Hidden::kStaged);
  if (!job.merges) {
    files.Remove(staged);
    return;
  }
  if (!Exists(staged) && Exists(std::string(FolderOf(staged)))) {
    Stage();
    files.Sync(std::array{staged});
  }
  std::string copy = MakeCopy(staged, step.to);
  std::string message =
      fmt::format("{} during the commit; {}", what_happened,
                  copy.empty() ? "write it again" : "merge the copy, which has the commit's text");
  conflicts_.push_back({step.to, std::move(copy), std::move(message)});
}

void StepFiles::Rescue(const std::string& hidden) {
  const std::string& path = step.from.empty() ? step.to : step.from;
  std::string copy = MakeCopy(hidden, path);
  if (copy.empty()) return;
  conflicts_.push_back(
      {path, std::move(copy),
       "it was edited twice during the commit; merge the copy, which has one edit"});
}

// Gives its path, where check_table will point to it, or "" if there is no such file.
std::string StepFiles::MakeCopy(const std::string& hidden, const std::string& beside) const {
  constexpr size_t kMostNameBytes = 100;  // So that the longer name fits wherever the note's did.
  const std::string_view name = FileNameOf(beside);
  const size_t dot = std::min(name.rfind('.'), name.size());
  const std::string stem =
      JoinPath(FolderOf(beside),
               fmt::format("{} (conflicted copy)", CutUtf8(name.substr(0, dot), kMostNameBytes)));
  // An attachment stays one.
  const auto as_file = [&](const std::string& path) {
    return step.unread ? std::string(WithoutMd(path)).append(name.substr(dot)) : path;
  };
  while (Exists(hidden)) {
    std::string copy =
        as_file(FreePath(stem, [&](const std::string& path) { return Exists(as_file(path)); }));
    if (files.Move(hidden, copy)) return copy;
  }
  return "";
}

}  // namespace datanotes
