#pragma once

#include <memory>
#include <optional>
#include <string>

#include "journal/snapshot/snapshot.h"
#include "journal/store/store_lock.h"

// The cache file holds a snapshot's columns, so that a new process need not read every note. It can
// be deleted at any time, and one that is damaged, or from another store or release, is ignored.
namespace datanotes {

// The snapshot at some commit of `store`, or nullopt if there is no usable cache at `path`.
std::optional<Snapshot> LoadCache(const std::string& path, const std::shared_ptr<Store>& store,
                                  const std::shared_ptr<const Schema>& parsed);

// Saves the columns of `snapshot`, if the disk allows and no note has been erased since they were
// built.
void SaveCache(const StoreLock& lock, const std::string& path, const Snapshot& snapshot);

}  // namespace datanotes
