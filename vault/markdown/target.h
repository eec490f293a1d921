#pragma once

#include <cstddef>
#include <cstdint>

namespace datanotes {

enum class LinkKind : uint8_t {
  kWiki,      // [[target]]
  kMarkdown,  // [text](target) or [label]: target
  kHtml,      // src="target"
  kPath,      // A whole path from the top of the vault, as on a canvas's card.
};

inline bool IsUrl(LinkKind kind) { return kind == LinkKind::kMarkdown || kind == LinkKind::kHtml; }

namespace markdown {

struct Range {
  size_t begin = 0;
  size_t end = 0;
};

// Where a link's target is written, without its heading or alias. Empty if it is the note itself.
struct Target : Range {
  LinkKind kind = LinkKind::kWiki;
  char quote = '\0';  // The '<' or quote mark that opens it, if any.
  bool embed = false;
  // As written, and empty if there is none.
  Range heading;  // What follows the first '#', such as "A#B" or "^block".
  Range alias;    // Or a Markdown link's text.
};

}  // namespace markdown
}  // namespace datanotes
