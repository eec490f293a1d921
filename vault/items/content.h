#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vault/markdown/markdown.h"
#include "vault/note/note.h"

// The items of a note: its tags, tasks, headings and fields. Each kind has a function here that
// lists them in the note's order, in about linear time. All offsets are into the whole text, and
// lines count from 1 at its top.
namespace datanotes {

using markdown::Range;

// A note's text, which is parsed once and only as far as is asked. A note that cannot be read has
// no properties and no body. Borrows the text, and items point into both. Not thread-safe.
class Content {
 public:
  explicit Content(std::string_view text);
  Content(const Content&) = delete;
  Content& operator=(const Content&) = delete;

  std::string_view text() const { return text_; }
  std::string_view Text(Range range) const {
    return text_.substr(range.begin, range.end - range.begin);
  }
  // The range of a part of the text.
  Range RangeOf(std::string_view part) const;
  bool readable() const { return readable_; }
  size_t body() const { return body_; }
  int LineAt(size_t at) const;

  const Note& note() const;
  const markdown::Document& document() const;

  // The block in whose prose `at` lies. Null in code, math, HTML's tags and comments, and links.
  const markdown::Block* ProseAt(size_t at) const;
  // The end of what is opaque at `at`, or `at`.
  size_t SkipOpaque(size_t at) const;
  // Whether math or a comment that opened earlier hides what is at `at`. That may be
  // a "%%" comment, which is prose for tags and fields.
  bool IsHidden(size_t at) const;

 private:
  std::string_view text_;
  bool readable_ = true;
  size_t body_ = 0;
  mutable std::optional<Note> note_;
  mutable std::optional<markdown::Document> document_;
  mutable std::optional<std::vector<Range>> comments_;
  mutable std::vector<size_t> line_starts_;
};

// The lines of a text, without the spaces and marks of quotes that start them, joined by spaces.
std::string JoinLines(std::string_view text);

// Where in the front matter an item is.
struct PropertyPlace {
  const Property* property = nullptr;  // Null if it is in the body.
  const yaml::Node* node = nullptr;    // The property's value, or an item of that list.
  std::optional<size_t> index;         // In that list.

  int line() const { return index && !property->value.alias ? node->line : property->line; }
};

// Each item of a list, or else the value. An empty list has none.
std::vector<PropertyPlace> PlacesIn(const Property& property);

}  // namespace datanotes
