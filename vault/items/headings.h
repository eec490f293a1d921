#pragma once

#include <string>
#include <vector>

#include "vault/items/content.h"

namespace datanotes {

struct Heading {
  std::string text;  // With its markup. The lines of an underlined one are joined by spaces.
  int line = 0;
  int level = 0;
  Range range;  // The text as written, without the '#' at either end.
  // From the start of the line below it, or below its underline, to the start of the line of the
  // next heading of its level or above. Either may be the end of a note with no last line break.
  Range section;
};

// A heading with no text is none.
std::vector<Heading> FindHeadings(const Content& content);

}  // namespace datanotes
