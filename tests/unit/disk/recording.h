#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tests/unit/disk/scratch.h"

namespace datanotes {

enum class SyncKind : uint8_t { kNoteBytes, kVaultFolder, kStoreLog, kStoreFile, kStoreFolder };

// What becomes of a change that was not synced when the power failed.
enum class Fate : uint8_t { kLost, kKept, kTorn };

// The changes made to a tree of files, from which to work out what a power cut would leave.
//
// The model promises little. Bytes are safe once their file is synced, and a name once its folder
// is (both, for a move). Any other change may be lost whatever its order, and a write may be torn.
// But a rename is atomic, one name's changes keep their order, and no moved file is orphaned.
class Recording {
 public:
  // `start` is safely on the disk.
  explicit Recording(const Tree& start);

  bool Exists(const std::string& path) const { return Find(path) != kNoNode; }
  void Create(const std::string& path, bool is_folder);
  void Write(const std::string& path, size_t offset, std::string bytes);
  void Truncate(const std::string& path, size_t size);
  // Swaps what two names lead to. With nothing at `to`, that is a move.
  void Swap(const std::string& from, const std::string& to);
  void Remove(const std::string& path);
  void Sync(const std::string& path, SyncKind kind);

  size_t steps() const { return steps_.size(); }
  // The tree after a cut that follows the first `count` steps. `fate` is asked about each unsynced
  // change. Syncs of the kind `ignored` count for nothing.
  Tree AfterCut(size_t count, const std::function<Fate()>& fate,
                std::optional<SyncKind> ignored) const;
  // As it was after the first `count` steps.
  Recording Until(size_t count) const;
  std::string Describe(size_t count) const;

 private:
  using Node = size_t;
  using Name = std::pair<Node, std::string>;  // In a folder.
  static constexpr Node kNoNode = 0;
  static constexpr Node kRootNode = 1;

  struct Step {
    std::string description;
    std::map<Name, Node> names;  // What each leads to afterwards.
    Node node = kNoNode;         // Written, truncated, synced or removed.
    std::optional<size_t> offset;
    std::optional<std::string> bytes;  // An offset without them truncates.
    std::optional<SyncKind> sync;
  };
  struct Contents {
    std::map<Name, Node> names;
    std::map<Node, std::string> bytes;  // Has every node but folders.
  };

  Node Find(const std::string& path) const;
  Name NameOf(const std::string& path) const;
  void Add(Step step);
  std::vector<Fate> Fates(size_t count, const std::function<Fate()>& fate,
                          std::optional<SyncKind> ignored) const;
  static void Collect(Contents& contents, Node folder, const std::string& prefix, Tree& tree);

  Contents start_;
  std::map<Name, Node> names_;  // As they are after the last step.
  Node last_node_ = kRootNode;
  std::vector<Step> steps_;
};

}  // namespace datanotes
