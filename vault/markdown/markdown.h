#pragma once

#include <string_view>
#include <vector>

#include "vault/markdown/blocks.h"
#include "vault/markdown/target.h"

// The one pass over a body. Whatever else is read from a body lies in its blocks and outside what
// is opaque, so it needs no parser of its own.
namespace datanotes::markdown {

// Each list is in order, and has offsets into the text that was read.
struct Document : Layout {
  // What is not prose: code, math, HTML's tags and comments, wikilinks and destinations. Math and
  // comments may run on over several blocks.
  std::vector<Range> opaque;
  std::vector<Target> targets;  // Without URLs that have a scheme.
};

// Takes linear time.
Document Read(std::string_view body, Dialect dialect = Dialect::kMarkdown);

// The same for text that has no blocks of its own, such as a property's.
Document ReadInline(std::string_view text);

// False if the text need not be read for links.
bool MayHaveLinks(std::string_view text);

}  // namespace datanotes::markdown
