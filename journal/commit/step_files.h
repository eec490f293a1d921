#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "journal/commit/plan.h"
#include "journal/commit/recorder.h"
#include "platform/files.h"

namespace datanotes {

// The names beside its note that a step uses. They are part of the store's format.
enum class Hidden : uint8_t {
  kStaged,    // The new text; for a moment after the first swap, the file that it displaced.
  kMerged,    // The same, for the new text on top of a hand edit.
  kOriginal,  // The displaced file, once it was seen to hold nothing that is not kept elsewhere.
  kAside,     // A note that has left its old path and not reached its new one.
};
std::string HiddenPath(const Plan& plan, size_t step, Hidden which);

// A step's texts, by its place in the plan. Thread-safe.
struct PlanTexts {
  std::function<std::string(size_t step)> after;
  std::function<std::optional<std::string>(size_t step)> before;
};

// One attempt to carry out a plan: what its steps share.
struct Installation {
  Installation(Files& files, const Plan& plan, PlanTexts texts);

  // Waits a moment for another program, until `done`. After many waits in vain, it only asks.
  bool AwaitBriefly(const std::function<bool()>& done);

  Files& files;
  const Plan& plan;
  const PlanTexts texts;
  bool merges = true;  // Else an edited note is simply left alone.
  // The step that leaves each folded path, and the one that comes to it.
  std::unordered_map<std::string, const FileStep*> leaving;
  std::unordered_map<std::string, const FileStep*> coming;
  std::unordered_set<uint64_t> stat_marks;  // Of the files that are not read.

 private:
  std::atomic<int> waits_in_vain_ = 0;
};

// One step of an installation: how far it has come, and its files. No file is deleted or written to
// until it is out of an editor's reach and is seen to hold a text that is kept elsewhere.
class StepFiles {
 public:
  enum class Progress : uint8_t { kStaged, kSwapped, kRefilled, kRewritten, kAside, kOver };

  StepFiles(Installation& job, size_t index);

  std::string hidden(Hidden which) const { return HiddenPath(job.plan, index_, which); }
  std::string NewText() const { return job.texts.after(index_); }
  std::optional<std::string> OldText() const { return job.texts.before(index_); }
  // The step that is to take this one's old path, and the one that has to leave its new path.
  const FileStep* Successor() const;
  const FileStep* Predecessor() const;

  bool Exists(const std::string& path) const;
  // Nullopt unless it is a file of a size that a note may have.
  std::optional<std::string> Read(const std::string& path) const;
  // `digest` may be the StatMark of any step.
  bool Holds(const std::string& path, uint64_t digest) const;
  // The same of a hidden file, once those who had it open for writing are done. It is false while
  // one stays, since the file may yet change.
  bool RestsAt(const std::string& path, uint64_t digest) const;

  void Stage() const;
  // Makes the folders above the new path, which a power cut or a user may have taken away.
  void MakeWay() const;

  // These four each move the step on.
  void Depart();  // Frees the old path, if the note is to go or another is to have that.
  void Arrive();
  void Create();
  void Erase();

  // A hand edit has the note's name, so the new text becomes a conflicted copy.
  void GiveWay(std::string_view what_happened);
  // Two hand edits have crossed ours. The one in `hidden` becomes a conflicted copy.
  void Rescue(const std::string& hidden);
  const std::vector<Conflict>& conflicts() const { return conflicts_; }

  Installation& job;
  Files& files;
  const FileStep& step;
  Progress progress;

 private:
  void SpareEdit();
  std::string MakeCopy(const std::string& hidden, const std::string& beside) const;

  size_t index_;
  std::vector<Conflict> conflicts_;
};

}  // namespace datanotes
