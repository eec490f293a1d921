#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/problem.h"
#include "vault/note/entry_by_entry.h"
#include "vault/note/fences.h"
#include "vault/yaml/node.h"

// Reading a note's front matter, with the places that an edit needs.
namespace datanotes {

// Why `text` cannot be read at all: its size or its encoding.
std::optional<Problem> CheckReadable(std::string_view text, const Fences& fences);

// The `table:` key of a note that cannot be read, as far as a glance at its first lines shows it in
// any encoding. It only tells whose problem the note is.
std::string GuessClaim(std::string_view text);

// The items, or the one value, that the entry `key` of a broken front matter seems to have.
std::vector<std::string_view> GuessItems(std::string_view text, std::string_view key);

// A note that cannot be read, as UTF-8 that is good enough to see its links and words. Empty if it
// is too large.
std::string GuessText(std::string_view text);

// `text` must be readable.
FrontMatter ReadFrontMatter(std::string_view text, const Fences& fences);

}  // namespace datanotes
