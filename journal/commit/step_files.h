#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "journal/commit/plan.h"
#include "vault/files/files.h"

namespace datanotes {

// The work of one step of a plan on the disk, and the two hidden names that it uses. No file is
// deleted until it is out of an editor's reach and is seen to hold a text that the store has.
class StepFiles {
 public:
  enum class Progress : uint8_t { kStaged, kRewritten, kAside, kOver };

  StepFiles(Files& files, const Plan& plan, size_t index);

  const std::string& staged() const { return staged_; }

  void Stage(std::string_view text);
  // Swaps the new text in at the old path. False if the note has been edited.
  bool Rewrite();
  // Frees the old path: for good, or until Arrive.
  void Depart();
  // Ends what Depart began.
  void Arrive();
  void Create();

  // Learns from the disk how far the step came, and stages it again if that was not far.
  Progress Resume(std::string_view text);

 private:
  void MakeWay();
  bool Exists(const std::string& path);
  bool Holds(const std::string& path, uint64_t digest);
  bool RestsAt(const std::string& path, uint64_t digest);
  bool SettleDisplaced();
  void ClearStaged(std::string_view text);
  void DropSecondLink(const std::string& path, const std::string& kept);
  void Rescue(const std::string& hidden);

  Files& files_;
  const FileStep& step_;
  std::string staged_;
  std::string aside_;
};

}  // namespace datanotes
