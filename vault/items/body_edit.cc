#include "vault/items/body_edit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "vault/items/fields.h"
#include "vault/items/headings.h"
#include "vault/items/tags.h"
#include "vault/items/tasks.h"

namespace datanotes {
namespace {

// For each byte of a text, all that it is read as.
std::vector<uint16_t> ReadingOf(const Content& content) {
  enum : uint16_t { kHidden = 1, kOpaque = 2, kBullet = 4, kItem = 8, kKind = 16, kLevel = 128 };
  const std::string_view text = content.text();
  std::vector<uint16_t> reading(text.size());
  const auto paint = [&](size_t begin, size_t end, unsigned as) {
    for (size_t at = begin; at < std::min(end, reading.size()); ++at) reading[at] |= as;
  };
  const auto mark = [&](size_t at, unsigned as) { paint(at, at + 1, as); };
  const markdown::Document& document = content.document();
  for (const markdown::Block& block : document.blocks) {
    paint(block.begin, block.end,
          kKind * (static_cast<unsigned>(block.kind) + 1) + kLevel * unsigned{block.level} +
              (content.IsHidden(block.begin) ? kHidden : 0));
  }
  for (const Range& opaque : document.opaque) paint(opaque.begin, opaque.end, kOpaque);
  for (const markdown::ListItem& item : document.list_items) mark(item.mark, kBullet);
  for (const Task& task : FindTasks(content)) mark(task.status.end, kItem);
  for (const Tag& tag : FindTags(content, {content.body(), text.size()})) {
    paint(tag.range.begin - 1, tag.range.end, kItem);
  }
  for (const NoteField& field : FindFields(content)) {
    if (field.place.property == nullptr) mark(text.find("::", field.written.key.end), kItem);
  }
  for (const Heading& heading : FindHeadings(content)) {
    const size_t before = yaml::SkipSpacesBack(text, heading.range.begin);
    const bool has_hash = before > 0 && text[before - 1] == '#';
    mark(has_hash ? before - 1 : text.find_first_of("=-", heading.range.end), kItem);
  }
  return reading;
}

// Where the line of `at` starts, if only indentation and the marks of quotes come before `at`.
std::optional<size_t> BareLineStart(const Content& content, size_t at) {
  const std::string_view before = content.Text({content.body(), at});
  const size_t last = before.find_last_not_of(" \t>");
  if (last != std::string_view::npos && !yaml::IsBreak(before[last])) return std::nullopt;
  return content.body() + last + 1;
}

// The bullet of the list item that holds `part` and nothing else, or else where `part` begins.
size_t WithItsBullet(const Content& content, Range part) {
  const std::vector<markdown::ListItem>& items = content.document().list_items;
  const auto item = std::ranges::lower_bound(items, part.begin, {}, &markdown::ListItem::begin);
  const bool alone = item != items.end() && item->begin == part.begin &&
                     item->end <= yaml::SkipSpaces(content.text(), part.end);
  return alone ? item->mark : part.begin;
}

Splice CutOne(const Content& content, Range part) {
  const std::string_view text = content.text();
  const size_t before = yaml::SkipSpacesBack(text, part.begin);
  const size_t after = yaml::SkipSpaces(text, part.end);
  if (after == text.size() || yaml::IsBreak(text[after])) {
    const auto line = BareLineStart(content, WithItsBullet(content, part));
    return line ? Splice{*line, yaml::NextLine(text, after)} : Splice{before, part.end};
  }
  const markdown::Block* block = content.ProseAt(part.begin);
  const bool first = BareLineStart(content, part.begin) ||
                     (block != nullptr && block->begin == part.begin) ||
                     (before < part.begin && text[before - 1] == ']');  // As after a task's box.
  if (first || (before < part.begin && after > part.end)) return {part.begin, after};
  // Punctuation closes up to the word before, but two words stay apart.
  return {IsPunctuation(FirstCodePoint(text.substr(part.end))) ? before : part.begin, part.end};
}

}  // namespace

std::optional<std::string> SpliceBody(const Content& content, std::vector<Splice> splices) {
  const std::string_view text = content.text();
  if (splices.empty()) return std::string(text);
  std::ranges::stable_sort(splices, {},
                           [](const Splice& splice) { return std::tie(splice.begin, splice.end); });
  std::string edited = yaml::ApplySplices(text, splices);
  const Content result(edited);
  if (result.body() != content.body() && content.body() < text.size()) return std::nullopt;
  const std::vector<uint16_t> was = ReadingOf(content);
  const std::vector<uint16_t> is = ReadingOf(result);
  splices.push_back({text.size(), text.size()});
  size_t old_at = content.body();
  size_t new_at = old_at;
  for (const Splice& splice : splices) {
    for (; old_at < splice.begin; ++old_at, ++new_at) {
      // These belong to a block only between its lines.
      const bool counts = std::string_view(" \t\r\n>").find(text[old_at]) == std::string_view::npos;
      if (counts && was[old_at] != is[new_at]) return std::nullopt;
    }
    old_at = std::max(old_at, splice.end);
    new_at += splice.text.size();
  }
  return edited;
}

void RefuseSideEffect(std::string_view what) {
  Fail(Code::kConstraint,
       "{} would not read back as asked, or the text around it would read otherwise; leave out "
       "marks such as ` $ %% <!-- and stray brackets, or edit the note's body",
       what);
}

std::string OneLine(std::string_view given, std::string_view column) {
  if (given.find_first_of("\r\n") != std::string_view::npos) {
    Fail(Code::kConstraint, "the {} has a line break, and would break out of its line; remove it",
         column);
  }
  if (FindInvalidUtf8(given) != std::string_view::npos ||
      given.find('\0') != std::string_view::npos) {
    Fail(Code::kConstraint, "the {} must be UTF-8 text without NUL", column);
  }
  return std::string(Trim(given));
}

std::vector<Splice> CutOut(const Content& content, std::vector<Range> parts) {
  const std::string_view text = content.text();
  std::ranges::sort(parts, {}, &Range::begin);
  std::vector<Range> runs;
  for (Range part : parts) {
    // Emphasis goes with all that it holds.
    while (part.begin > content.body() && text[part.begin - 1] == yaml::At(text, part.end) &&
           std::string_view("*~=").find(text[part.begin - 1]) != std::string_view::npos) {
      part = {part.begin - 1, part.end + 1};
    }
    if (!runs.empty() && yaml::SkipSpaces(text, runs.back().end) >= part.begin) {
      runs.back().end = part.end;
    } else {
      runs.push_back(part);
    }
  }
  std::vector<Splice> splices;
  splices.reserve(runs.size());
  for (const Range& run : runs) splices.push_back(CutOne(content, run));
  return splices;
}

size_t EndOfLines(const Content& content, Range part) {
  const size_t last = content.Text(part).find_last_not_of(" \t\r\n");
  return last == std::string_view::npos ? part.begin
                                        : yaml::NextLine(content.text(), part.begin + last);
}

Splice AddLines(const Content& content, size_t at, const std::vector<std::string>& lines) {
  const std::string_view text = content.text();
  const std::string_view line_break = yaml::LineBreakOf(text);
  const bool unended = at > yaml::BomSize(text) && !yaml::IsBreak(text[at - 1]);
  return {at, at,
          fmt::format("{}{}{}", unended ? line_break : "", fmt::join(lines, line_break),
                      unended ? "" : line_break)};
}

}  // namespace datanotes
