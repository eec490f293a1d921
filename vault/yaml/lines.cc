#include "vault/yaml/lines.h"

#include <algorithm>
#include <tuple>

namespace datanotes::yaml {

size_t BomSize(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? 3 : 0; }

size_t LineStart(std::string_view text, size_t at) {
  const size_t first = BomSize(text);
  while (at > first && !IsBreak(text[at - 1])) --at;
  return at;
}

size_t LineEnd(std::string_view text, size_t at) {
  while (at < text.size() && !IsBreak(text[at])) ++at;
  return at;
}

size_t NextLine(std::string_view text, size_t at) {
  at = LineEnd(text, at);
  if (At(text, at) == '\r' && At(text, at + 1) == '\n') ++at;
  return std::min(at + 1, text.size());
}

size_t ColumnOf(std::string_view text, size_t at) { return at - LineStart(text, at); }

int LineNumber(std::string_view text, size_t at) {
  int line = 1;
  for (size_t i = 0; i < at; ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && At(text, i + 1) != '\n')) ++line;
  }
  return line;
}

std::vector<size_t> LineStarts(std::string_view text) {
  const bool only_feeds = text.find('\r') == std::string_view::npos;
  std::vector<size_t> starts;
  for (size_t at = 0; at < text.size();) {
    starts.push_back(at);
    at = only_feeds ? std::min(text.find('\n', at), text.size()) + 1 : NextLine(text, at);
  }
  return starts;
}

std::string_view LineBreakOf(std::string_view text) {
  const size_t end = LineEnd(text, 0);
  return end == text.size() ? "\n" : text.substr(end, NextLine(text, end) - end);
}

size_t SkipSpaces(std::string_view text, size_t at) {
  while (IsSpace(At(text, at))) ++at;
  return at;
}

size_t SkipSpacesBack(std::string_view text, size_t at) {
  while (at > 0 && IsSpace(text[at - 1])) --at;
  return at;
}

size_t SkipBlank(std::string_view text, size_t at) {
  while (at < text.size() && EndsLine(text, at)) at = NextLine(text, at);
  return SkipSpaces(text, at);
}

bool StartsLine(std::string_view text, size_t at) {
  at = SkipSpacesBack(text, at);
  return at <= BomSize(text) || IsBreak(text[at - 1]);
}

bool EndsLine(std::string_view text, size_t at) {
  at = SkipSpaces(text, at);
  return at >= text.size() || IsBreak(text[at]) || text[at] == '#';
}

std::string ApplySplices(std::string_view text, std::vector<Splice> splices) {
  std::stable_sort(splices.begin(), splices.end(), [](const Splice& a, const Splice& b) {
    return std::tie(a.begin, a.end) < std::tie(b.begin, b.end);
  });
  size_t added = 0;
  for (const Splice& splice : splices) added += splice.text.size();
  std::string result;
  result.reserve(text.size() + added);
  size_t at = 0;
  for (const Splice& splice : splices) {
    if (splice.begin > at) result += text.substr(at, splice.begin - at);
    result += splice.text;
    at = std::max(at, splice.end);
  }
  result += text.substr(at);
  return result;
}

std::optional<Fault> BlameNoBreakSpace(std::string_view text) {
  constexpr std::string_view kSpace = "\u00A0";
  for (size_t at = text.find(kSpace); at != std::string_view::npos;
       at = text.find(kSpace, at + 1)) {
    if (StartsLine(text, at) || text[at - 1] == ':' ||
        (text[at - 1] == '-' && StartsLine(text, at - 1))) {
      return Fault{
          LineNumber(text, at) - 1,
          "it has a no-break space (U+00A0) where YAML needs a plain one; retype the space"};
    }
  }
  return std::nullopt;
}

}  // namespace datanotes::yaml
