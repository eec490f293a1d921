#pragma once

#include <unordered_map>

#include "journal/search/coverage.h"
#include "vault/search/query.h"

namespace datanotes {

// Higher is better.
using Scores = std::unordered_map<NoteId, double>;

// The notes that meet `query`, by BM25. Every count is over the snapshot's notes, so a score does
// not depend on what else the parts hold, or on how they are cut. Throws SqlError as they do.
Scores ScoreNotes(const Coverage& coverage, const SearchQuery& query);

}  // namespace datanotes
