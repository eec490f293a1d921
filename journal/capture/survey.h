#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "journal/snapshot/snapshot.h"
#include "platform/watcher.h"

namespace datanotes {

// The parts of a vault that may differ from its snapshot.
struct PathsToCheck {
  std::set<std::string, std::less<>> files;    // Read, whatever their stamps say.
  std::set<std::string, std::less<>> folders;  // With all below them; "" is the whole vault.
  bool forget_tables = false;                  // If the metastore is gone, that was meant.

  bool empty() const { return files.empty() && folders.empty(); }
  void Add(const Activity& activity);
  bool Covers(std::string_view path) const;
  bool CoversFolder(std::string_view folder) const;
};

// A path at which the disk does not look as the snapshot has it.
struct FileDifference {
  std::string path;
  FileType type = FileType::kMissing;
  std::optional<Error> fault;  // Why it could not be looked at, if so.
  std::optional<NoteRef> known;
};

// Whether a Survey would tell of a file at `path`.
bool IsSurveyed(std::string_view path);

// Compares names and stamps at the paths `to_check`. Reads no file.
std::vector<FileDifference> Survey(Files& files, Watcher& watcher, const Snapshot& snapshot,
                                   const PathsToCheck& to_check);

}  // namespace datanotes
