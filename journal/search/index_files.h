#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>

#include "journal/home/home.h"
#include "platform/lock.h"

// The files of the search index, which lie beside the store. Any can be deleted at any time.
namespace datanotes {

// Whoever makes or removes one holds this. Nullopt if another has it for all of `timeout`.
std::optional<FileLock> LockIndexFiles(const Home& home, std::chrono::milliseconds timeout);

// These give absolute paths.
std::set<std::string> ListIndexFiles(const Home& home);
// An empty one, under a name that none has had.
std::string MakeIndexFile(const Home& home);

// Leaves no file with the words of a text that had ended before the call, or throws.
void RemoveSearchIndex(const Home& home);

}  // namespace datanotes
