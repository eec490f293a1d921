#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vault/markdown/markdown.h"
#include "vault/markdown/wikilink.h"
#include "vault/note/note.h"

// The links in a file. Which file a link names is for journal/links/resolve.h.
namespace datanotes {

// "Ada" for [[people/Ada|her]], for people/Ada.md and for Ada.
std::string_view LinkName(std::string_view link_or_target);

struct Link {
  std::string property;  // The top-level key that holds it; empty in the body.
  // As written, decoded, without heading or alias. Empty in a link to the note's own heading.
  std::string target;
  LinkKind kind = LinkKind::kWiki;

  bool operator==(const Link&) const = default;
};

// Those anywhere in its properties, then those in its body.
std::vector<Link> FindLinks(const Note& note);
// The same for the UTF-8 text of a note or of a LinkFile.
std::vector<Link> FindLinks(std::string_view path, std::string_view text);

// Gives each link for which `retarget` answers that target, and keeps its kind, heading, alias and
// quoting and every other byte. Works around broken entries. Refuses a text that is unreadable, or
// would then not have just those links. `path` tells the kind of file.
using Retarget = std::function<std::optional<std::string>(const Link&)>;
std::string RetargetLinks(std::string_view path, std::string_view text, const Retarget& retarget);

// The same for what follows the first '#' of a link, which is given decoded.
using Rehead = std::function<std::optional<std::string>(const Link&, std::string_view heading)>;
std::string ReheadLinks(std::string_view path, std::string_view text, const Rehead& rehead);

}  // namespace datanotes
