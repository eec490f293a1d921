#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "journal/commit/changeset.h"

namespace datanotes {

// The one hidden folder that a commit writes to.
inline constexpr const char* kTrashFolder = ".trash";
inline bool IsInTrash(std::string_view path) { return IsUnder(path, kTrashFolder); }

// What a commit does to one file: creates it (no `from`), erases it (no `to`), or else rewrites it,
// moves it, or both. A move may lead into the trash, or out of it.
struct FileStep {
  NoteId note = 0;  // 0 for the metastore.
  std::string from;
  std::string to;
  uint64_t old_digest = 0;
  uint64_t new_digest = 0;
  TextId front = 0;  // The new text, in the store.
  TextId body = 0;
  uint64_t origin = 0;  // Of its new state.
  // The file is never read, and may be of any size. In place of digests it has a StatMark.
  bool unread = false;

  bool writes() const { return !to.empty() && (from.empty() || old_digest != new_digest); }
  bool moves() const { return !from.empty() && !to.empty() && from != to; }
  bool trashes() const { return IsInTrash(to); }
  bool removes() const { return to.empty() || trashes(); }
};

// What stands for the bytes of a file that is not read: its size, which any copy of the vault
// keeps, and its inode only where it must be told from another of that size.
uint64_t StatMark(const Stamp& stamp, bool with_inode);

// All that is needed to finish a commit after a crash. It is part of the store's format.
struct Plan {
  std::string token;  // Makes the names of its staged files its own.
  std::vector<FileStep> steps;
  std::vector<std::string> new_folders;  // Parents first.
  std::vector<std::string> old_folders;  // Each goes if it is left empty. Children first.
  bool marks_vault = false;              // Whether a VaultMark stands while it is under way.

  bool changes_catalog = false;
  TableIds table_ids;
  std::vector<ColumnRename> renames;
  uint32_t last_identity = 0;
  std::vector<Json> webhook_changes;
  Authorship authorship;
};

// The plan of `changeset`, but for what only the disk and the store can tell: the new folders,
// names in the trash, StatMarks, whether it marks the vault, and the texts' ids.
Plan MakePlan(const Snapshot& start, const Changeset& changeset);

// The changeset of `plan` on `head`, which may hold hand edits that are newer than the plan. Those
// are overtaken in the log, and found again on the disk as the next commit.
Changeset ReplayPlan(const Snapshot& head, const Plan& plan);

std::string NewTextOf(Store& store, const FileStep& step);
// Nullopt if a hand edit has overtaken it in `head`, and the store no longer leads to it.
std::optional<std::string> OldTextOf(const Snapshot& head, const FileStep& step);

std::string EncodePlan(const Plan& plan);
Plan DecodePlan(std::string_view bytes);

}  // namespace datanotes
