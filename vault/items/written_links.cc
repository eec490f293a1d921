#include "vault/items/written_links.h"

#include <cstddef>

#include "vault/items/content.h"
#include "vault/note/link_spelling.h"
#include "vault/note/passages.h"

namespace datanotes {
namespace {

std::string_view PartOf(std::string_view text, Range range) {
  return text.substr(range.begin, range.end - range.begin);
}

void AddWrittenLinks(const Content& content, const Passage& passage,
                     std::vector<WrittenLink>& links) {
  // A scalar's escapes and folded lines shift its offsets, so each target is looked for in what is
  // left of it. Once one is not found, the rest take the line of the last that was.
  const yaml::Node* scalar = passage.scalar;
  std::string_view rest = scalar != nullptr ? content.Text({scalar->begin, scalar->end}) : "";
  size_t at = scalar != nullptr ? scalar->begin : 0;
  for (const markdown::Target& place : passage.targets) {
    const std::string_view target = PartOf(passage.text, place);
    if (scalar == nullptr) {
      at = passage.offset + place.begin;
    } else if (const size_t found = rest.find(target); found != std::string_view::npos) {
      at = content.RangeOf(rest).begin + found;
      rest.remove_prefix(found + target.size());
    } else {
      rest = rest.substr(rest.size());
    }
    links.push_back(
        {.link = {std::string(passage.property), DecodeTarget(passage.text, place), place.kind},
         .line = content.LineAt(at),
         .heading = DecodeTarget(passage.text, {place.heading, place.kind, place.quote}),
         .alias = JoinLines(PartOf(passage.text, place.alias)),
         .embed = place.embed});
  }
}

}  // namespace

std::vector<WrittenLink> FindWrittenLinks(std::string_view path, std::string_view text) {
  std::vector<WrittenLink> links;
  const Content content(text);
  if (!content.readable()) return links;
  ForEachPassage(path, text,
                 [&](const Passage& passage) { AddWrittenLinks(content, passage, links); });
  return links;
}

}  // namespace datanotes
