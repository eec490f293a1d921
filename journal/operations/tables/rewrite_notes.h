#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "journal/draft/edits.h"

namespace datanotes {

// Gives a note's new text, or nullopt to leave it. It may run on any thread.
using Rewrite = std::function<std::optional<std::string>(const NoteRef&, const std::string& text)>;

// Rewrites many notes of edits.now() in place, on every core. If `rewrite` refuses any (with
// kConstraint), changes none and lists them after "cannot <what>".
void RewriteNotes(Edits& edits, std::span<const NoteRef> notes, std::string_view what,
                  const Rewrite& rewrite);

}  // namespace datanotes
