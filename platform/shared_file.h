#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "platform/linux/fork.h"

namespace datanotes {

// A file through which processes work together: by locks on ranges of it, and as shared memory.
// The locks conflict with POSIX's, but belong to this object and not to the process, so they
// survive the closing of any other descriptor. A forked child gets neither locks nor memory. One
// thread at a time.
class SharedFile {
 public:
  enum class Opening : uint8_t { kRead, kWrite, kCreate };
  enum class Hold : uint8_t { kNone, kShared, kExclusive };

  // `path` is absolute. A file that root creates is given to the owner of its folder.
  SharedFile(std::string path, Opening opening);
  ~SharedFile();
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  // Sets our hold on a range, in one step. False, at once, if another's is in the way.
  bool Lock(Hold hold, int64_t offset, int64_t length);
  Hold HoldOfOthers(int64_t offset, int64_t length = 1) const;

  void Empty();
  // That part of the file, for as long as this object lives. If the file ends before it does, it
  // is null, or else the file `grows`.
  std::byte* Map(int64_t offset, int64_t length, bool grows);

 private:
  std::string path_;
  UnsharedDescriptor file_;
  std::vector<std::span<std::byte>> mappings_;
};

}  // namespace datanotes
