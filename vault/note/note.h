#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/problem.h"
#include "vault/note/value.h"
#include "vault/yaml/node.h"

namespace datanotes {

// Where the body starts: after the line that closes the front matter, else after any BOM. The two
// sides are the note's "front" and its body, and a front parses alone as it does in its note.
size_t BodyOffset(std::string_view text);

// One top-level key of the front matter.
struct Property {
  std::string key;  // As spelled. Empty if a broken entry has no key to be seen.
  yaml::Node value;
  int line = 0;
  // Why it is broken: it does not parse, or its key is repeated. Its value is then null, unless
  // every repeat has the same.
  std::string fault;
};

struct Note {
  // In the note's order. A key that is repeated, in any letter case, is here once.
  std::vector<Property> properties;
  // A fault of the front matter as a whole (never closed, not a map). No write can mend it.
  std::optional<Problem> flaw;
  // The note cannot be read at all: it is not UTF-8, or is past a limit.
  std::optional<Problem> unreadable;
  // What is sound YAML, and yet cannot be what was meant. It stands in the way of no write.
  Problems slips;
  std::string_view body;

  // Ignores case. Null if absent.
  const Property* Find(std::string_view key) const;
};

// Never fails. The result borrows from `text`.
Note ParseNote(std::string_view text);

// The whole front matter as a JSON object, without its broken entries. A plain scalar is a number,
// boolean or null only where that loses nothing (0052 and 1e3 stay text), and an unquoted [[link]]
// is its text.
std::string PropertiesJson(const Note& note);

}  // namespace datanotes
