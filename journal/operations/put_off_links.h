#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "base/json.h"
#include "journal/draft/edits.h"
#include "journal/links/link_graph.h"

// What may go into a draft's backlog, and clearing it. Only a change that nothing can refuse is put
// off, so that each refusal still comes with its own row, and the bytes are those that the changes
// would have made one by one. Any other throws BacklogInTheWay.
namespace datanotes {

// For a note whose links in `property`, or in the body, this step has rewritten, or whose `list` it
// has changed. Lets it lag from the next step on, if it is large and no rule reads those links.
void LetLag(Edits& edits, NoteId note, const std::string& property, Backlog::ListChanges list = {});

// Gives a link of the lagging `holder` a new target.
void PutOffRetarget(Edits& edits, NoteId holder, const Link& link, std::string target);

// Adds `link`, which names `file`, to a list of the lagging `holder` that does not name it yet.
void PutOffAppend(Edits& edits, NoteId holder, const Column& list, const NoteRef& file,
                  std::string link);

// Takes any links that name `file` out of a list of the lagging `holder`.
void PutOffRemoval(Edits& edits, NoteId holder, const Column& list, const NoteRef& file);

// The links in a cell of `row`, less those that name a file that `leaves`.
Json LinksThatStay(LinkGraph& graph, const NoteRef& row, size_t column,
                   const std::function<bool(NoteId)>& leaves);

// Rewrites each lagging note, once.
void ClearBacklog(Edits& edits);

}  // namespace datanotes
