#include "vault/yaml/entries.h"

#include "vault/yaml/lines.h"

namespace datanotes::yaml {

size_t Entries::Begin(size_t i) const {
  if (is_map()) {
    const size_t before = SkipSpacesBack(text_, key(i).begin) - 1;
    return At(text_, before) == '?' ? before : key(i).begin;  // An explicit key.
  }
  if (node_.flow) return value(i).begin;
  return i == 0 ? node_.begin : SkipBlank(text_, End(i - 1));
}

size_t Entries::AfterIndicator(size_t i) const {
  if (!is_map()) return Begin(i) + (node_.flow ? 0 : 1);
  const size_t colon = SkipBlank(text_, key(i).end);
  return At(text_, colon) == ':' ? colon + 1 : key(i).end;
}

size_t Entries::AfterComments(size_t i) const {
  const size_t column = ColumnOf(text_, Begin(i));
  size_t after = NextLine(text_, End(i));
  for (size_t at = after; at < text_.size() && EndsLine(text_, at); at = NextLine(text_, at)) {
    const size_t first = SkipSpaces(text_, at);
    if (At(text_, first) != '#') continue;
    if (first - at <= column) break;
    after = NextLine(text_, at);
  }
  return after;
}

}  // namespace datanotes::yaml
