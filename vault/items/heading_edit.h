#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vault/items/heading_links.h"
#include "vault/items/headings.h"
#include "vault/note/types.h"

namespace datanotes {

// An editor as body_edit.h describes.
class HeadingEditor {
 public:
  struct Edit {
    size_t index = 0;                 // Among FindHeadings.
    std::optional<std::string> text;  // Nullopt leaves it, as it does the section.
    std::optional<std::string> section;
  };

  explicit HeadingEditor(const Content& content);

  // A section gets the note's kind of line break, and a last one if a heading follows. It may hold
  // only deeper headings.
  Edit Update(size_t index, const std::optional<Value>& text,
              const std::optional<Value>& section) const;

  // An edit within a section that is replaced must agree with that section's new text.
  std::string Apply(std::span<const Edit> edits) const;

  HeadingLinks LinksAfter(std::span<const Edit> edits) const;

 private:
  std::string FitSection(const Heading& heading, std::string section) const;

  const Content& content_;
  std::vector<Heading> headings_;
  bool has_only_crlf_;
};

}  // namespace datanotes
