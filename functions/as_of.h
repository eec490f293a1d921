#pragma once

#include <optional>
#include <string_view>

#include "journal/snapshot/snapshot.h"
#include "vtab/function/function.h"

// What a function reads that declares the optional argument `as_of`: the present without it, and
// else the vault as it was. There, reading the text, properties or links of a note whose text was
// not kept throws an error that names the note.
namespace datanotes {

// Nullopt for the present.
std::optional<Commit> RevisionToList(Session& session, const Arguments& arguments);

Snapshot VaultToList(Session& session, const Arguments& arguments);

// For a reader that finds notes by what is in them, and so would miss one whose text was not kept.
// Throws if there is such a note.
Snapshot WholeVaultToList(Session& session, const Arguments& arguments);

// For a reader of the note at exactly `path` and of no other, at a constant cost.
Snapshot NoteToList(Session& session, const Arguments& arguments, std::string_view path);

}  // namespace datanotes
