#pragma once

#include <string>
#include <string_view>

#include "vault/note/dates.h"
#include "vault/obsidian/settings.h"

namespace datanotes {

// What the placeholders of a new note stand for.
struct TemplateValues {
  std::string_view title;
  Instant now = 0;
  std::string zone;  // "" for that of this machine.
};

// Fills in {{title}}, {{date}} and {{time}}, the last two with any ":format", as Obsidian's
// Templates plugin does. A property gains quotes where it needs them to stay the text that it was
// given.
std::string FillNoteTemplate(std::string_view text, const TemplateSettings& settings,
                             const TemplateValues& values);

}  // namespace datanotes
