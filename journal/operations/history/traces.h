#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "journal/snapshot/snapshot.h"
#include "platform/files.h"

// What belongs to a note that is to be erased, and what only resembles it.
namespace datanotes {

// One store's states, parted. Both parts are by note and then oldest first.
struct Traces {
  // Of each note that is at the path, was deleted from there or was archived from there, and of
  // their conflict copies.
  std::vector<State> states;
  std::vector<State> others;
};

// A note that ended with a path and text which one of `known` has is taken for the same: an earlier
// life of it, or itself in a store that was set aside.
Traces FindTraces(Store& store, const Schema& schema, const std::string& path,
                  std::span<const State> known = {});

size_t CountNotes(const Traces& traces);

struct TrashedCopies {
  std::vector<std::string> certain;
  std::set<std::string> doubtful;  // Of its name, with a text that no store knows.
};

// The copies in the trash of the note at `path`, by the traces in all of the vault's stores, of
// which that of `snapshot` is the first.
TrashedCopies FindTrashedCopies(Files& files, const Snapshot& snapshot, const std::string& path,
                                std::span<const Traces> stores);

// The last path of each other note that has had the same text or body, was cloned from it, or
// may be itself before a move that was not followed.
std::set<std::string> FindClones(const Snapshot& snapshot, const Traces& traces);

// The paths of the other notes that link to it.
std::set<std::string> FindLinkers(const Snapshot& snapshot, const Traces& traces);

}  // namespace datanotes
