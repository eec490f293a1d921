#pragma once

#include <chrono>
#include <span>
#include <string>

#include "journal/home/home.h"
#include "journal/snapshot/snapshot.h"
#include "journal/store/store_lock.h"
#include "platform/files.h"

// The end of an erasure. Its commit point is the transaction that purges the log, which leaves a
// list of files. Those are deleted next, and then whatever else may hold the bytes. Each step may
// be cut short and run again, by any process.
namespace datanotes {

// The list for Purge. Each file is deleted only while it is as it is now. Refuses one that this
// user may not delete.
std::string ListForErasing(Files& files, std::span<const std::string> paths);

// The cache and the search index may be of an earlier commit, and hold what has been freed since.
// This removes them, and saves the cache of `snapshot`.
void RenewDerivedFiles(const StoreLock& lock, const Home& home, const Snapshot& snapshot);

// The last step alone, if it is still to do. `patience` is as for Scrub.
void ScrubStore(Store& store, std::chrono::milliseconds patience);

// Does all that is left of the last erasure, if anything is.
void FinishErasure(const StoreLock& lock, Files& files, const Home& home, Store& store,
                   std::chrono::milliseconds patience);

// The same for whoever comes by. Only the vault's files must go now, and the rest when it can.
void RecoverErasure(const StoreLock& lock, Files& files, const Home& home, Store& store);

}  // namespace datanotes
