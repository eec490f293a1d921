#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vault/items/content.h"
#include "vault/yaml/lines.h"

// What the editors of items share. An editor borrows a Content. It first turns each write into an
// edit, at a cost that does not grow with the note, and then applies any number of those in one
// pass. Of two edits of one item the later counts. A refusal is kConstraint, and leaves naming the
// note to the caller.
namespace datanotes {

using yaml::Splice;

// The text after these splices of its body. Nullopt if a byte that they leave would read otherwise:
// as code, a comment, a tag, a heading and so on, or no longer so.
std::optional<std::string> SpliceBody(const Content& content, std::vector<Splice> splices);

// Refuses a write that did not read back. `what` is as in "the task".
[[noreturn]] void RefuseSideEffect(std::string_view what);

// `given`, trimmed. Refuses line breaks, and what is not text.
std::string OneLine(std::string_view given, std::string_view column);

// The splices that take these parts out of their lines, each with the space on one side. A line or
// list item that holds nothing else goes too.
std::vector<Splice> CutOut(const Content& content, std::vector<Range> parts);

// Just past the last line of `part` that is not blank, or its beginning if all are.
size_t EndOfLines(const Content& content, Range part);

// Adds `lines`, which have no line breaks, at the start of a line or the end of the text. A note
// that has no final line break stays so.
Splice AddLines(const Content& content, size_t at, const std::vector<std::string>& lines);

}  // namespace datanotes
