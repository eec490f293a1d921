#include "vault/items/heading_edit.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "vault/items/body_edit.h"
#include "vault/note/scalar.h"
#include "vault/note/value.h"

namespace datanotes {
namespace {

using HeadingEdit = HeadingEditor::Edit;

bool IsLoneFeed(std::string_view text, size_t at) {
  return text[at] == '\n' && (at == 0 || text[at - 1] != '\r');
}

bool HasOnlyCrlf(std::string_view text) {
  for (size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at) {
    if (IsLoneFeed(text, at)) return false;
  }
  return yaml::LineBreakOf(text) == "\r\n";
}

std::string ValidHeading(const Value& given) {
  std::string text = OneLine(ToText(Borrow(given)), "heading");
  if (text.empty()) Fail(Code::kConstraint, "a heading needs a text that is not empty");
  return text;
}

std::map<size_t, const HeadingEdit*> LastEdits(std::span<const HeadingEdit> edits) {
  std::map<size_t, const HeadingEdit*> last;
  for (const HeadingEdit& edit : edits) last[edit.index] = &edit;
  return last;
}

// An edit, and where its heading begins afterwards; nullopt if another's section has replaced it.
struct PlacedHeading {
  const HeadingEdit* edit;
  std::optional<size_t> begin;
};

void RequireHeadings(const std::string& edited, const std::vector<Heading>& old,
                     const std::vector<PlacedHeading>& placed) {
  const Content result(edited);
  const std::vector<Heading> headings = FindHeadings(result);
  std::unordered_set<std::string_view> texts;
  std::unordered_set<std::string_view> sections;
  for (const Heading& heading : headings) {
    texts.insert(heading.text);
    sections.insert(result.Text(heading.section));
  }
  for (const auto& [edit, begin] : placed) {
    const Heading& was = old[edit->index];
    if (!begin) {
      if ((!edit->text || texts.contains(*edit->text)) &&
          (!edit->section || sections.contains(*edit->section))) {
        continue;
      }
      Fail(Code::kConstraint,
           "the heading {} lies in a section that the statement sets otherwise; write only one of "
           "the two",
           QuotedExcerpt(was.text));
    }
    const auto is = std::ranges::lower_bound(headings, *begin, {},
                                             [](const Heading& each) { return each.range.begin; });
    if (is == headings.end() || is->range.begin != *begin || is->level != was.level ||
        is->text != edit->text.value_or(was.text) ||
        (edit->section && result.Text(is->section) != *edit->section)) {
      RefuseSideEffect(edit->section ? "the section" : "the heading");
    }
  }
}

}  // namespace

HeadingEditor::HeadingEditor(const Content& content)
    : content_(content),
      headings_(FindHeadings(content)),
      has_only_crlf_(HasOnlyCrlf(content.text())) {}

HeadingEditor::Edit HeadingEditor::Update(size_t index, const std::optional<Value>& text,
                                          const std::optional<Value>& section) const {
  const Heading& heading = headings_.at(index);
  Edit edit{.index = index};
  if (text && ToText(Borrow(*text)) != heading.text) edit.text = ValidHeading(*text);
  if (!section) return edit;
  if (IsNull(*section)) Fail(Code::kConstraint, "a section cannot be NULL; to empty it, give ''");
  std::string given = ToText(Borrow(*section));
  if (given != content_.Text(heading.section)) edit.section = FitSection(heading, std::move(given));
  return edit;
}

std::string HeadingEditor::FitSection(const Heading& heading, std::string section) const {
  // After a first line, so that it cannot pass for a front matter.
  const std::string alone = "\n\n# x\n" + section;
  const std::vector<Heading> inner = FindHeadings(Content(alone));
  for (size_t i = 1; i < inner.size(); ++i) {
    if (inner[i].level > heading.level) continue;
    Fail(Code::kConstraint,
         "the heading {} would end the section, which is of level {}; make it deeper",
         QuotedExcerpt(inner[i].text), heading.level);
  }
  const bool followed = heading.section.end < content_.text().size();
  if (followed && !section.empty() && !yaml::IsBreak(section.back())) {
    section += yaml::LineBreakOf(content_.text());
  }
  if (!has_only_crlf_) return section;
  std::string fitted;
  for (size_t at = 0; at < section.size(); ++at) {
    if (IsLoneFeed(section, at)) fitted += '\r';
    fitted += section[at];
  }
  return fitted;
}

std::string HeadingEditor::Apply(std::span<const Edit> edits) const {
  const std::string_view text = content_.text();
  std::vector<Splice> splices;
  std::vector<PlacedHeading> placed;
  size_t added = 0;
  size_t removed = 0;
  const auto replace = [&](Range range, std::string with) {
    added += with.size();
    removed += range.end - range.begin;
    splices.push_back({range.begin, range.end, std::move(with)});
  };
  for (const auto& [index, edit] : LastEdits(edits)) {
    const Heading& heading = headings_.at(index);
    if (!splices.empty() && heading.range.begin < splices.back().end) {
      placed.push_back({edit, std::nullopt});
      continue;
    }
    placed.push_back({edit, heading.range.begin + added - removed});
    if (edit->text) replace(heading.range, *edit->text);
    if (!edit->section) continue;
    const bool unended = !yaml::IsBreak(text[heading.section.begin - 1]);
    replace(heading.section, std::string(unended ? yaml::LineBreakOf(text) : "") + *edit->section);
  }
  auto edited = SpliceBody(content_, std::move(splices));
  if (!edited) RefuseSideEffect("the heading or its section");
  RequireHeadings(*edited, headings_, placed);
  return *std::move(edited);
}

HeadingLinks HeadingEditor::LinksAfter(std::span<const Edit> edits) const {
  std::vector<Heading> renamed = headings_;
  for (const auto& [index, edit] : LastEdits(edits)) {
    if (edit->text) renamed.at(index).text = *edit->text;
  }
  return {headings_, std::move(renamed)};
}

}  // namespace datanotes
