#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "journal/snapshot/snapshot.h"

// The vault as it was after a kept commit, as an ordinary snapshot: that of the present, with the
// old states laid over it. A note whose text was not kept is a *hole*.
namespace datanotes {

struct PastVault {
  // A hole has its path and its table, and reading anything else of it throws.
  Snapshot snapshot;
  std::optional<NoteRef> hole;  // The first by path, if there is any.
};

// It costs as much as has changed since.
PastVault ReadPastVault(const Snapshot& snapshot, const Commit& commit);

// The same for asking what a link named or a rule said then, so a hole stands as the note does in
// `snapshot`. The commit 0 gives the empty vault.
Snapshot VaultAt(const Snapshot& snapshot, const Commit& commit);

// A snapshot that is right about this one path. Its cost follows neither the vault nor the history.
Snapshot ReadPastNote(const Snapshot& snapshot, const Commit& commit, std::string_view path);

// When a note of a past vault got the text and path that it had after `commit`.
Instant ModifiedAsOf(const Snapshot& past, const NoteRef& note, const Commit& commit);

// The state that had exactly this path after `commit`, or that the note had. It may be a hole.
std::optional<State> StateAtPath(const Snapshot& snapshot, const Commit& commit,
                                 std::string_view path);
std::optional<State> StateOfNote(const Snapshot& snapshot, const Commit& commit, NoteId note);

// Whether a note that history lacks at `commit` was found by a later first look, and so may have
// been there all the same, as one that git never had.
bool MayHaveExisted(const Snapshot& snapshot, const Commit& commit, NoteId note);

bool IsHole(const Snapshot& snapshot, const State& state);
// All its bytes. Throws, naming the note, for a hole and for a file that was never read.
std::string KeptText(const Snapshot& snapshot, const State& state);

}  // namespace datanotes
