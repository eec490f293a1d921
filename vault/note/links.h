#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vault/note/note.h"

// The syntax of links. Which note a link names is for journal/snapshot/resolve.h.
namespace datanotes {

// The parts of [[target#heading|alias]].
struct Wikilink {
  std::string_view target;
  std::string_view heading;
  std::string_view alias;
};

// Nullopt unless the whole of `text` is one wikilink.
std::optional<Wikilink> ParseWikilink(std::string_view text);

// "Ada" for [[people/Ada|her]], for people/Ada.md and for Ada.
std::string_view LinkName(std::string_view link_or_target);

struct Link {
  std::string property;   // The top-level key that holds it; empty in the body.
  std::string target;     // As written, URL-decoded, without heading or alias. Never empty.
  bool markdown = false;  // [text](target), not a wikilink.

  bool operator==(const Link&) const = default;
};

// In the front matter, each wikilink that is a whole value or list item. In the body, wikilinks,
// embeds and Markdown links without a scheme, outside code.
std::vector<Link> FindLinks(const Note& note);

// Gives each link for which `retarget` answers that target, and keeps its kind, heading, alias and
// quoting and every other byte. Works around broken entries.
std::string RetargetLinks(std::string_view text,
                          const std::function<std::optional<std::string>(const Link&)>& retarget);

}  // namespace datanotes
