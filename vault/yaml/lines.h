#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Moving about in text by byte offsets, and changing it. A line ends with LF, CRLF or a lone CR.
namespace datanotes::yaml {

inline bool IsBreak(char c) { return c == '\n' || c == '\r'; }
inline bool IsSpace(char c) { return c == ' ' || c == '\t'; }
inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
// The byte at `at`, or NUL past the end.
inline char At(std::string_view text, size_t at) { return at < text.size() ? text[at] : '\0'; }

// The size of the byte order mark that starts `text`, if any.
size_t BomSize(std::string_view text);

size_t LineStart(std::string_view text, size_t at);
// The offset of the line's break, or the end of the text.
size_t LineEnd(std::string_view text, size_t at);
size_t NextLine(std::string_view text, size_t at);
size_t ColumnOf(std::string_view text, size_t at);
// From 1.
int LineNumber(std::string_view text, size_t at);
// The offset of each line, from 0.
std::vector<size_t> LineStarts(std::string_view text);
// The first line break in `text`, or LF if it has none.
std::string_view LineBreakOf(std::string_view text);

size_t SkipSpaces(std::string_view text, size_t at);
size_t SkipSpacesBack(std::string_view text, size_t at);
// Skips spaces, line breaks and comments.
size_t SkipBlank(std::string_view text, size_t at);
// Whether only spaces come before `at` on its line.
bool StartsLine(std::string_view text, size_t at);
// Whether only spaces and a comment come from `at` on its line.
bool EndsLine(std::string_view text, size_t at);

// Bytes that take the place of those from `begin` to `end`.
struct Splice {
  size_t begin = 0;
  size_t end = 0;
  std::string text;
};

// Splices may come in any order; insertions at one place keep theirs.
std::string ApplySplices(std::string_view text, std::vector<Splice> splices);

struct Fault {
  int line = 0;
  std::string reason;       // What is wrong and what to change.
  bool of_sharing = false;  // An alias lacks its anchor, or the other way round.
};

// The likely cause of a fault in `text`, if it has a no-break space where YAML needs a plain one.
// Its line counts from 0.
std::optional<Fault> BlameNoBreakSpace(std::string_view text);

}  // namespace datanotes::yaml
