#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "journal/store/records.h"
#include "journal/store/store.h"

// Taking notes out of the log, as if they had never been.
namespace datanotes {

// Holes too, by note and then oldest first.
std::vector<State> AllStates(Store& store);

// What goes with some notes.
struct Purged {
  std::map<TableId, std::set<int64_t>> versions;  // That had one of them as a row.
  int64_t migrations = 0;                         // That can no longer be undone.
};

// `states` are all that the notes have, here and below.
Purged PlanPurge(Store& store, std::span<const State> states);

// Removes the states, their texts and events, and what commits and other events say of them.
// WasErased will know their paths, and `path`. The file may still hold the bytes, so the erasure is
// left unfinished, with `rest`. Call it inside Store::Write, while no commit is prepared.
void Purge(Store& store, std::span<const State> states, std::string_view path,
           std::string_view rest);

// Writes the whole file anew and empties its write-ahead log, so that neither holds a byte of what
// was purged. Throws kBusy if others read it for all of `patience`. Call it outside Read and Write.
void Scrub(Store& store, std::chrono::milliseconds patience);

// The head of the log at the last Purge, or 0. Columns from before it may hold what it removed.
CommitId LastPurge(Store& store);

// What is left to do of the last erasure, which is opaque here; nullopt if it is finished.
std::optional<std::string> RestOfErasure(Store& store);
void SetRestOfErasure(Store& store, std::optional<std::string_view> rest);

}  // namespace datanotes
