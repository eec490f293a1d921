#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "journal/draft/edits.h"
#include "journal/links/resolve.h"

// Keeping links on their files while notes move, appear and come back.
namespace datanotes {

// The target that a link of `holder` needs, if any. Most often NewTarget gives it.
using LinkTargets =
    std::function<std::optional<std::string>(Resolver& now, const NoteRef& holder, const Link&)>;

// Rewrites the links that the notes `placed` may have disturbed since `before`: their own, and in
// any file those by a name that one of them has taken or left.
void KeepLinks(Edits& edits, const Snapshot& before, std::span<const NoteId> placed,
               const LinkTargets& targets);

// The target that keeps a link on the file that it named in `before`, against a new note. The new
// note may mend a link that was as good as broken: into an archive, or outside its column's `ref`.
std::optional<std::string> UncapturedTarget(Resolver& before, Resolver& now, const NoteRef& holder,
                                            const Link& link);

// Keeps one new note from capturing the links to its namesakes.
void PreventCapture(Edits& edits, const Snapshot& before, NoteId note);

}  // namespace datanotes
