#include "vault/items/task_edit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "vault/items/body_edit.h"
#include "vault/items/task_line.h"
#include "vault/note/scalar.h"
#include "vault/note/value.h"

namespace datanotes {
namespace {

using TaskLine = TaskEditor::Line;

// How much a deletion may do, so that the items after it stay items.
enum class Mending : uint8_t {
  kNone,
  kOutdent,    // Children that would become code take their parent's place.
  kBlankLine,  // Also, a list that no longer starts at 1 is parted from the paragraph above.
};

TaskLine LineOf(const Content& content, const Task& task) {
  return {std::string(content.Text(task.status)), std::string(content.Text(task.text))};
}

std::string_view MarginOf(const Content& content, size_t at) {
  return content.Text({std::max(yaml::LineStart(content.text(), at), content.body()), at});
}

bool IsBareMargin(std::string_view margin) {
  return margin.find_first_not_of(" \t>") == std::string_view::npos;
}

// The first list item whose bullet is at `at` or later.
auto ListItemFrom(const Content& content, size_t at) {
  return std::ranges::lower_bound(content.document().list_items, at, {}, &markdown::ListItem::mark);
}

void ChangeTask(const Content& content, const Task& task, const TaskLine& line,
                std::vector<Splice>& splices) {
  if (line.status != content.Text(task.status)) {
    splices.push_back({task.status.begin, task.status.end, line.status});
  }
  if (line.text == content.Text(task.text)) return;
  if (line.text.empty()) {
    splices.push_back({task.status.end + 1, task.text.end});
  } else if (task.text.begin < task.text.end) {
    splices.push_back({task.text.begin, task.text.end, line.text});
  } else {
    const size_t box_end = task.status.end + 1;
    splices.push_back({box_end, yaml::LineEnd(content.text(), box_end), ' ' + line.text});
  }
}

void OutdentChildren(const Content& content, const Task& task, std::vector<Splice>& splices) {
  const std::string_view text = content.text();
  const std::string_view own = MarginOf(content, task.mark);
  const std::string_view deeper = MarginOf(content, ListItemFrom(content, task.mark + 1)->mark);
  if (!deeper.starts_with(own)) return;
  for (size_t at = task.own_end; (at = yaml::NextLine(text, at)) < task.end;) {
    if (text.substr(at).starts_with(deeper)) {
      splices.push_back({at + own.size(), at + deeper.size()});
    }
  }
}

void DeleteTask(const Content& content, const Task& task, Mending mending,
                std::vector<Splice>& splices) {
  const std::string_view text = content.text();
  const std::string_view margin = MarginOf(content, task.mark);
  const bool parts = mending == Mending::kBlankLine && text[task.mark] == '1' &&
                     !yaml::IsDigit(text[task.mark + 1]);
  if (IsBareMargin(margin) && !parts) {
    splices.push_back({task.mark - margin.size(), yaml::NextLine(text, task.own_end)});
  } else {
    splices.push_back({yaml::SkipSpacesBack(text, task.mark), task.own_end});
  }
  if (mending != Mending::kNone && task.own_end < task.end) OutdentChildren(content, task, splices);
}

// The outermost list item whose last line ends just before `at`, unless it is in a quote.
const markdown::ListItem* ListItemEndingAt(const Content& content, size_t at) {
  const std::vector<markdown::ListItem>& items = content.document().list_items;
  const auto after = ListItemFrom(content, at);
  if (after == items.begin()) return nullptr;
  const markdown::ListItem* item = &*(after - 1);
  while (item->parent != markdown::kNoListItem) item = &items[item->parent];
  const bool ends_there = yaml::NextLine(content.text(), item->end) >= at;
  return ends_there && Trim(MarginOf(content, item->mark)).empty() ? item : nullptr;
}

// They carry on the list that ends there, with its bullet or its numbers.
Splice AddTasks(const Content& content, size_t at, const std::vector<TaskLine>& tasks) {
  const std::string_view text = content.text();
  std::string_view margin;
  std::string_view bullet = "-";
  std::optional<int64_t> number;
  std::vector<std::string> lines;
  const std::vector<markdown::Block>& blocks = content.document().blocks;
  const auto next = std::ranges::lower_bound(blocks, at, {}, &markdown::Block::begin);
  if (const markdown::ListItem* last = ListItemEndingAt(content, at)) {
    const size_t digits = text.find_first_not_of("0123456789", last->mark) - last->mark;
    margin = MarginOf(content, last->mark);
    bullet = text.substr(last->mark + digits, 1);
    number = ParseWhole<int64_t>(text.substr(last->mark, digits));
  } else if (next != blocks.begin() && (next - 1)->kind == markdown::Block::Kind::kHtml) {
    lines.emplace_back();  // Only a blank line ends HTML.
  }
  for (const TaskLine& task : tasks) {
    lines.push_back(fmt::format("{}{}{} [{}]{}{}", margin, number ? std::to_string(++*number) : "",
                                bullet, task.status, task.text.empty() ? "" : " ", task.text));
  }
  if (next != blocks.end() && next->begin == at) lines.emplace_back();  // An underlined heading.
  return AddLines(content, at, lines);
}

}  // namespace

TaskEditor::TaskEditor(const Content& content)
    : content_(content),
      tasks_(FindTasks(content)),
      end_(EndOfLines(content, {content.body(), content.text().size()})) {
  const std::vector<Heading> headings = FindHeadings(content);
  for (size_t i = 0; i < headings.size(); ++i) {
    Range own = headings[i].section;
    if (i + 1 < headings.size()) {
      own.end = yaml::LineStart(content.text(), headings[i + 1].range.begin);
    }
    ends_.emplace(Fold(headings[i].text), EndOfLines(content, own));
  }
}

TaskEditor::Edit TaskEditor::Update(size_t index, const TaskValues& values) const {
  const Task& task = tasks_.at(index);
  const Line old = LineOf(content_, task);
  const bool recurs = task.Find(TaskKey::kRepeat) != nullptr;
  return {index, Line{NewStatus(old.status, values.status, values.done, recurs),
                      NewTaskText(old.text, values.text, values.fields)}};
}

TaskEditor::Edit TaskEditor::Insert(const TaskValues& values,
                                    const std::optional<std::string>& heading) const {
  const auto under = heading ? ends_.find(Fold(*heading)) : ends_.end();
  if (heading && under == ends_.end()) {
    Fail(Code::kConstraint, "it has no heading {}; see list_headings, or leave the heading out",
         QuotedExcerpt(*heading));
  }
  if (!values.text) Fail(Code::kConstraint, "a new task needs its text");
  return {std::nullopt,
          Line{FirstStatus(values.status, values.done),
               NewTaskText(OneLine(ToText(Borrow(*values.text)), "text"), {}, values.fields)},
          heading ? under->second : end_};
}

std::string TaskEditor::Apply(std::span<const Edit> edits) const {
  std::map<size_t, std::optional<Line>> changes;
  std::map<size_t, std::vector<Line>> added;
  for (const Edit& edit : edits) {
    if (edit.index) {
      changes[*edit.index] = edit.line;
    } else {
      added[edit.at].push_back(edit.line.value());
    }
  }
  std::multimap<size_t, Line> wanted;  // By place.
  std::vector<Splice> common;
  for (const auto& [at, lines] : added) {
    common.push_back(AddTasks(content_, at, lines));
    for (const Line& line : lines) wanted.emplace(at, line);
  }
  for (size_t i = 0; i < tasks_.size(); ++i) {
    const auto change = changes.find(i);
    const auto line = change != changes.end() ? change->second : LineOf(content_, tasks_[i]);
    if (!line) continue;
    ChangeTask(content_, tasks_[i], *line, common);
    wanted.emplace(tasks_[i].mark, *line);
  }
  for (const Mending mending : {Mending::kNone, Mending::kOutdent, Mending::kBlankLine}) {
    std::vector<Splice> splices = common;
    for (const auto& [index, line] : changes) {
      if (!line) DeleteTask(content_, tasks_.at(index), mending, splices);
    }
    const auto edited = SpliceBody(content_, std::move(splices));
    if (!edited) continue;
    const Content result(*edited);
    const auto reads_back = [&](const Task& task, const auto& want) {
      return LineOf(result, task) == want.second;
    };
    if (std::ranges::equal(FindTasks(result), wanted, reads_back)) return *edited;
  }
  RefuseSideEffect("the task");
}

}  // namespace datanotes
