// The input is read as a note, and as each other kind of file that holds links.
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "tests/fuzz/fuzzing.h"
#include "vault/items/fields.h"
#include "vault/items/headings.h"
#include "vault/items/tags.h"
#include "vault/items/tasks.h"
#include "vault/markdown/markdown.h"
#include "vault/note/links.h"
#include "vault/note/note.h"
#include "vault/search/excerpt.h"
#include "vault/search/query.h"

namespace datanotes {
namespace {

template <typename Ranges>
void PromiseOrder(const Ranges& ranges, size_t size) {
  size_t at = 0;
  for (const auto& range : ranges) {
    Promise(at <= range.begin && range.begin <= range.end && range.end <= size,
            "ranges are in order, and within the text");
    at = range.end;
  }
}

void FuzzFile(std::string_view path, std::string_view input) {
  const auto same = [](const Link& link) { return std::optional(link.target); };
  Promise(RetargetLinks(path, input, same) == input, "unchanged links keep their bytes");

  const std::string target = "Ada's notes, 100% (new)";
  std::vector<Link> links = FindLinks(path, input);
  for (Link& link : links) {
    if (!link.target.empty()) link.target = target;
  }
  try {
    const std::string edited =
        RetargetLinks(path, input, [&](const Link& /*link*/) { return std::optional(target); });
    const std::vector<Link> found = FindLinks(path, edited);
    Promise(found.size() == links.size(), "no link is made or lost", edited);
    for (size_t i = 0; i < links.size(); ++i) {
      Promise(found[i].target == links[i].target, "every link follows", edited);
    }
  } catch (const Error& error) {
    // A target's text, such as a backtick, may be what makes the text around it code.
    Promise(error.code() == Code::kConstraint, "a rewrite is done or refused");
  }
}

void FuzzItems(std::string_view input) {
  const Content content(input);
  std::vector<Range> ranges;
  const auto promise_order = [&] { PromiseOrder(std::exchange(ranges, {}), input.size()); };
  for (const Tag& tag : FindTags(content)) {
    if (tag.place.property == nullptr) ranges.push_back(tag.range);
  }
  promise_order();
  for (const Heading& heading : FindHeadings(content)) {
    ranges.insert(ranges.end(), {heading.range, {heading.section.begin, heading.section.begin}});
    Promise(heading.section.begin <= heading.section.end, "a section lies below its heading");
  }
  promise_order();
  for (const Task& task : FindTasks(content)) {
    ranges.insert(ranges.end(),
                  {{task.mark, task.status.begin}, task.text, {task.own_end, task.own_end}});
    Promise(task.own_end <= task.end && task.parent_line <= task.line, "tasks nest");
  }
  promise_order();
  for (const NoteField& field : FindFields(content)) {
    if (field.place.property == nullptr) ranges.push_back(field.range);
  }
  promise_order();
}

// The last line is the query.
void FuzzSearch(std::string_view input) {
  const SearchQuery query = ParseSearchQuery(input.substr(input.rfind('\n') + 1));
  for (const Alternative& alternative : query) {
    for (const SearchTerm& term : alternative.wanted)
      Promise(!term.words.empty(), "terms have words");
  }
  const std::string snippet = FindExcerpt(query, "name", input).snippet;
  Promise(snippet.find('\n') == std::string::npos, "a snippet is one line", snippet);
}

}  // namespace

void Fuzz(std::string_view input) {
  FuzzSearch(input);
  FuzzItems(input);
  const markdown::Document document = markdown::Read(input);
  PromiseOrder(document.blocks, input.size());
  PromiseOrder(document.opaque, input.size());
  PromiseOrder(document.targets, input.size());
  Promise(document.targets.empty() || markdown::MayHaveLinks(input), "no link is passed over");

  const Note note = ParseNote(input);
  if (note.unreadable) return;
  // The links of a repeated key are listed together, and those of a flawed note from its text.
  bool sound = !note.flaw;
  for (const Property& property : note.properties) sound = sound && property.fault.empty();
  Promise(!sound || FindLinks(note) == FindLinks("a.md", input), "a move sees the listed links");
  for (const std::string_view path : {"a.md", "a.mdx", "a.canvas", "a.base"}) FuzzFile(path, input);
}

}  // namespace datanotes
