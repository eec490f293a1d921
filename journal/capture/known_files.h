#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// Whether `entry` shows the file to be as the snapshot has it.
bool LooksAsKnown(const NoteHeader& known, const FolderEntry& entry);

// The files that a sweep should find, as digests in a table small enough to stay in the processor's
// cache. Nearly all are unchanged, and looking each one up in the snapshot would cost more than its
// stat did.
class KnownFiles {
 public:
  KnownFiles(const Snapshot& snapshot, const std::function<bool(std::string_view path)>& expected);

  // Has the file at `path` look unknown, whatever its stamp.
  void Distrust(std::string_view path);
  // Whether the entry looks as known. If so it is no longer absent. Thread-safe.
  bool Confirm(std::string_view folder, const FolderEntry& entry);
  // Notes that something is there, whatever it looks like.
  void Meet(std::string_view folder, std::string_view name);
  // The paths of those that have been neither confirmed nor met.
  std::vector<std::string> Absent() const;

 private:
  struct Member {
    uint64_t path;
    uint64_t look;
    NoteId note;
    bool present;
  };

  // Null if there is none.
  Member* Find(std::string_view folder, std::string_view name);

  const Snapshot& snapshot_;
  std::vector<Member> members_;
  std::vector<uint32_t> table_;  // Open addressing; each is a member's place plus one.
};

}  // namespace datanotes
