#pragma once

#include <memory>
#include <string>
#include <vector>

#include "journal/snapshot/snapshot.h"
#include "vault/note/revert.h"

namespace datanotes {

// A table's definition at one of its versions.
class PastTable {
 public:
  // Throws if the version is the one that dropped the table.
  PastTable(const Snapshot& snapshot, const Version& version);

  // Exactly as it was.
  const Table& then() const { return *then_; }
  // The same under today's names: its own, and those of other tables and their columns.
  const Table& today() const { return *today_; }
  // The metastore that holds today().
  const Schema& schema() const { return *schema_; }

  // The renames of its own columns since, newest first.
  const std::vector<ColumnRename>& later_renames() const { return later_renames_; }
  // Those of its inherited columns, oldest first. They stand, so its old notes must follow them.
  const KeyRenames& base_renames() const { return base_renames_; }
  // The metastore of `snapshot` with later_renames taken back, in every rule and view that names
  // them.
  std::string WithoutLaterRenames(const Snapshot& snapshot) const;

 private:
  void FollowColumnRenames(const Catalog& now, const Version& version);
  void FollowTableRenames(const Catalog& now);

  std::shared_ptr<const Catalog> catalog_;
  std::shared_ptr<const Schema> schema_;
  const Table* then_;
  const Table* today_ = nullptr;
  std::vector<ColumnRename> later_renames_;
  KeyRenames base_renames_;
};

}  // namespace datanotes
