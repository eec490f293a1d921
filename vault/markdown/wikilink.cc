#include "vault/markdown/wikilink.h"

#include "base/text.h"
#include "vault/yaml/lines.h"

namespace datanotes {

Wikilink SplitWikilink(std::string_view inner) {
  Wikilink link;
  if (const size_t bar = inner.find('|'); bar != std::string_view::npos) {
    link.alias = Trim(inner.substr(bar + 1));
    inner = inner.substr(0, bar);
    if (inner.ends_with('\\')) inner.remove_suffix(1);  // In a table's cell.
  }
  const size_t hash = inner.find('#');
  if (hash != std::string_view::npos) link.heading = Trim(inner.substr(hash + 1));
  link.target = Trim(inner.substr(0, hash));
  return link;
}

std::optional<Wikilink> ParseWikilink(std::string_view text) {
  if (text.empty() || WikilinkSize(text) != text.size()) return std::nullopt;
  const Wikilink link = SplitWikilink(text.substr(2, text.size() - 4));
  if (link.target.empty() && link.heading.empty()) return std::nullopt;
  return link;
}

size_t WikilinkSize(std::string_view text) {
  using yaml::At;
  if (!text.starts_with("[[")) return 0;
  size_t open = 0;
  bool in_target = true;
  for (size_t at = 2; at < text.size() && !yaml::IsBreak(text[at]); ++at) {
    const char c = text[at];
    if (c == '|' || c == '#') in_target = false;
    if (c == '[') {
      if (At(text, at + 1) == '[') return 0;
      ++open;
    }
    if (c != ']') continue;
    if (At(text, at + 1) == ']') {
      // [[[a]]] is a link in brackets, and [[a [b]]] has brackets in its name.
      if (open > 0 && text.find_first_of("[]", 3) == at && text[2] == '[') return 0;
      if (open == 0 || At(text, at + 2) != ']') return at + 2;
    } else if (in_target && At(text, at + 1) == ',' &&
               (open == 0 || At(text, yaml::SkipSpaces(text, at + 2)) == '[')) {
      return 0;  // [[1, 2], [3, 4]] is a list of lists.
    }
    if (open > 0) --open;
  }
  return 0;
}

}  // namespace datanotes
