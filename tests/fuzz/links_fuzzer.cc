// The input is a note.
#include <optional>
#include <string>
#include <vector>

#include "tests/fuzz/fuzzing.h"
#include "vault/note/links.h"
#include "vault/note/note.h"

namespace datanotes {

void Fuzz(std::string_view input) {
  const Note note = ParseNote(input);
  std::vector<Link> links = FindLinks(note);
  const auto same = [](const Link& link) { return std::optional(link.target); };
  Promise(RetargetLinks(input, same) == input, "links that keep their targets keep their bytes");

  // Markdown in a target, such as a backtick, may be what makes the text around it code.
  bool inert = true;
  for (Link& link : links) {
    Promise(!link.target.empty(), "a link has a target");
    inert = inert && link.target.find_first_of("`\\()<>\"'") == std::string::npos;
    link.target = "Ada's notes, 100% (new)";
  }
  // A new target may mend a broken entry, and the links of a repeated key are listed together.
  for (const Property& property : note.properties) inert = inert && property.fault.empty();
  if (links.empty() || !inert) return;
  const std::string edited =
      RetargetLinks(input, [&](const Link& /*link*/) { return std::optional(links[0].target); });
  const Note result = ParseNote(edited);
  Promise(FindLinks(result) == links, "every link follows, and none is made or lost", edited);
  Promise(result.properties.size() == note.properties.size(), "the entries stay", edited);
}

}  // namespace datanotes
