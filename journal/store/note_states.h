#pragma once

#include <optional>
#include <string_view>

#include "journal/store/records.h"
#include "journal/store/store.h"

// Finding one commit, or one state of one file. Each costs a logarithm.
namespace datanotes {

// The last kept commit up to `horizon` that was made at or before `instant`.
std::optional<Commit> CommitAtTime(Store& store, Instant instant, CommitId horizon);
// The first kept commit from `commit` on.
std::optional<Commit> FirstCommitFrom(Store& store, CommitId commit);

// The state that had exactly this path after `commit`, if it has ended since.
std::optional<State> EndedStateAtPath(Store& store, std::string_view path, CommitId commit);

}  // namespace datanotes
