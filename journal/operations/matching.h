#pragma once

#include <span>
#include <string>

#include "journal/draft/edits.h"

// Keeping notes in the tables that select them by a `tag` or a `where`.
namespace datanotes {

// `text` with the table's tag, and with the values that its filter asks for by `eq`, `in` or
// `contains`. A list gains an item, and any other value that is there stays, so the result may
// still not match.
std::string WithWhatMatches(const Table& table, std::string text);

// Has the links in each table's `where` follow those of `placed` that have been renamed since
// `before`, as the links in its rows have done since `unlinked`. Refuses if a table would still
// lose rows.
void FollowMovesInFilters(Edits& edits, const Snapshot& before, const Snapshot& unlinked,
                          std::span<const NoteId> placed);

}  // namespace datanotes
