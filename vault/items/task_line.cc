#include "vault/items/task_line.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "vault/items/body_edit.h"
#include "vault/markdown/wikilink.h"
#include "vault/note/dates.h"
#include "vault/note/scalar.h"
#include "vault/note/value.h"

namespace datanotes {
namespace {

// A task's text, read as a note of its own.
class LoneTask {
 public:
  explicit LoneTask(std::string_view text)
      : line_(fmt::format("{}{}", kBox, text)), content_(line_), tasks_(FindTasks(content_)) {
    if (tasks_.size() != 1) RefuseSideEffect("the task");
  }

  std::string ValueOf(TaskKey key) const {
    const TaskField* field = task().Find(key);
    return field != nullptr ? field->value : "";
  }

  // The text with this value, or without the field if that is empty.
  std::string With(TaskKey key, const std::string& value) const {
    const TaskField* field = task().Find(key);
    std::vector<Splice> splices;
    if (value.empty()) {
      std::vector<Range> all;
      for (const TaskField& each : task().fields) {
        if (each.key == key) all.push_back(each.written.whole);
      }
      splices = CutOut(content_, std::move(all));
    } else {
      splices = {field != nullptr ? Replace(*field, value) : Add(key, value)};
    }
    return std::string(Trim(
        std::string_view(yaml::ApplySplices(line_, std::move(splices))).substr(kBox.size() - 1)));
  }

 private:
  static constexpr std::string_view kBox = "- [ ] ";

  const Task& task() const { return tasks_.front(); }

  static std::string_view PriorityEmoji(const std::string& name) {
    return std::ranges::find(kPriorities, name, &Priority::name)->emoji;
  }

  Splice Replace(const TaskField& field, const std::string& value) const {
    Range range = field.written.value;
    if (field.written.notation == Notation::kEmoji && field.key == TaskKey::kPriority) {
      return {range.begin, range.end, std::string(PriorityEmoji(value))};
    }
    const auto link = ParseWikilink(content_.Text(range));
    if (link && !field.value.empty()) range = content_.RangeOf(link->target);
    if (range.begin < range.end) return {range.begin, range.end, value};
    return {line_.find("::", field.written.key.end) + 2, field.written.whole.end - 1, ' ' + value};
  }

  Notation NotationOfLine() const {
    if (!task().fields.empty()) return task().fields.back().written.notation;
    const std::vector<InlineField> others = FindBracketedFields(content_, task().text);
    return others.empty() ? Notation::kEmoji : others.back().notation;
  }

  Splice Add(TaskKey key, const std::string& value) const {
    const Notation notation = NotationOfLine();
    std::string field;
    if (notation == Notation::kEmoji) {
      field = key == TaskKey::kPriority ? std::string(PriorityEmoji(value))
                                        : fmt::format("{} {}", EmojiOf(key), value);
    } else {
      const bool square = notation == Notation::kBrackets;
      field =
          fmt::format("{}{}:: {}{}", square ? '[' : '(', NameOf(key), value, square ? ']' : ')');
    }
    // A block's id must stay last.
    const size_t id = line_.rfind(" ^");
    const auto is_of_id = [](char c) { return c == '-' || (c > ' ' && !IsPunctuation(c)); };
    const bool has_id = id != std::string::npos && id + 2 < line_.size() &&
                        std::ranges::all_of(std::string_view(line_).substr(id + 2), is_of_id);
    const size_t at = has_id ? id : line_.size();
    return {at, at, ' ' + field};
  }

  std::string line_;
  Content content_;
  std::vector<Task> tasks_;
};

// As a TaskField has it; empty for NULL.
std::string ValidTaskField(TaskKey key, const Value& given) {
  const std::string text = ToText(Borrow(given));
  if (text.empty()) return {};
  if (key == TaskKey::kPriority) {
    if (std::ranges::count(kPriorities, Fold(text), &Priority::name) > 0) return Fold(text);
    Fail(Code::kConstraint, "{} is no priority; give lowest, low, medium, high, highest or NULL",
         QuotedExcerpt(text));
  }
  const auto date = CanonicalDate(text);
  if (!date) {
    Fail(Code::kConstraint, "{}: {} is not a date; write it as YYYY-MM-DD", NameOf(key),
         QuotedExcerpt(text));
  }
  return *date;
}

std::string ValidStatus(const Value& given) {
  std::string status = ToText(Borrow(given));
  if (status.empty() || FirstCharacter(status) != status || FirstCodePoint(status) < ' ' ||
      status == "[" || status == "]") {
    Fail(Code::kConstraint,
         "{} is no status; give the one character for the box, such as ' ' or 'x'",
         QuotedExcerpt(status));
  }
  return status;
}

std::optional<bool> ValidDone(const Value& given) {
  if (IsNull(given)) return std::nullopt;
  const Value done = ValueFromSql({.type = Type::kBoolean}, Borrow(given)).value;
  if (IsNull(done)) {
    Fail(Code::kConstraint, "done must be 1, 0, or NULL for a cancelled task, and not {}",
         QuotedExcerpt(ToText(Borrow(given))));
  }
  return done == Value(int64_t{1});
}

void RequireAgreement(const std::string& status, std::optional<bool> done) {
  if (IsDone(status) == done) return;
  Fail(Code::kConstraint, "done does not agree with the status '{}'; give only one of them",
       status);
}

}  // namespace

std::string NewStatus(std::string_view old, const std::optional<Value>& status,
                      const std::optional<Value>& done, bool recurs) {
  const std::string given = status ? ToText(Borrow(*status)) : std::string(old);
  std::string result = given == old ? given : ValidStatus(given);
  const std::optional<bool> wanted = done ? ValidDone(*done) : IsDone(old);
  if (wanted == IsDone(old)) return result;
  if (result != old) {
    RequireAgreement(result, wanted);
    return result;
  }
  if (recurs && wanted != false) {
    Fail(Code::kConstraint,
         "the task recurs, and done would end its series; tick it in Obsidian, which makes the "
         "next one, or set its status to end the series");
  }
  if (!wanted) return "-";
  return *wanted ? "x" : " ";
}

std::string FirstStatus(const std::optional<Value>& status, const std::optional<Value>& done) {
  if (!status) return NewStatus(" ", std::nullopt, done, /*recurs=*/false);
  std::string result = ValidStatus(*status);
  if (done) RequireAgreement(result, ValidDone(*done));
  return result;
}

std::string NewTaskText(const std::string& old, const std::optional<Value>& text,
                        const std::map<TaskKey, Value>& fields) {
  if (text && IsNull(*text)) Fail(Code::kConstraint, "a task's text cannot be NULL; give ''");
  std::string result = text ? OneLine(ToText(Borrow(*text)), "text") : old;
  for (const auto& [key, given] : fields) {
    const std::string value = ValidTaskField(key, given);
    if (value == LoneTask(result).ValueOf(key)) continue;
    result = LoneTask(result).With(key, value);
    if (LoneTask(result).ValueOf(key) != value) {
      RefuseSideEffect(fmt::format("its {}", NameOf(key)));
    }
  }
  return result;
}

}  // namespace datanotes
