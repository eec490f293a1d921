#include "vault/items/tasks.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "vault/markdown/wikilink.h"
#include "vault/note/dates.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

constexpr auto kTaskKeyNames = std::to_array<std::string_view>(
    {"due", "scheduled", "start", "completion", "created", "cancelled", "priority", "repeat"});

struct Signifier {
  std::string_view emoji;
  TaskKey key;
};

// The usual one of each key comes first.
constexpr auto kSignifiers = std::to_array<Signifier>({{"📅", TaskKey::kDue},
                                                       {"📆", TaskKey::kDue},
                                                       {"🗓", TaskKey::kDue},
                                                       {"⏳", TaskKey::kScheduled},
                                                       {"⌛", TaskKey::kScheduled},
                                                       {"🛫", TaskKey::kStart},
                                                       {"✅", TaskKey::kCompletion},
                                                       {"➕", TaskKey::kCreated},
                                                       {"❌", TaskKey::kCancelled},
                                                       {"🔁", TaskKey::kRepeat}});

// The status of the box that starts at `at`, if one does. "[a](url)" is a link.
std::optional<Range> StatusAt(std::string_view text, size_t at) {
  if (yaml::At(text, at) != '[' || yaml::IsBreak(yaml::At(text, at + 1))) return std::nullopt;
  const size_t close = at + 1 + FirstCharacter(text.substr(at + 1)).size();
  const char after = yaml::At(text, close + 1);
  if (yaml::At(text, close) != ']' || (after != '\0' && !IsWhiteSpace(after))) return std::nullopt;
  return Range{at + 1, close};
}

bool MayHaveTasks(const Content& content) {
  const std::string_view text = content.text();
  for (size_t at = content.body(); (at = text.find('[', at)) != std::string_view::npos; ++at) {
    if (StatusAt(text, at)) return true;
  }
  return false;
}

bool LooksLikeDay(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00";
  const auto fits = [](char c, char shape) { return shape == '0' ? yaml::IsDigit(c) : c == shape; };
  return std::ranges::equal(text.substr(0, kShape.size()), kShape, fits) &&
         !yaml::IsDigit(yaml::At(text, kShape.size()));
}

// The field that starts `text`, if an emoji's does.
std::optional<TaskField> EmojiField(const Content& content, std::string_view text) {
  constexpr std::string_view kVariationSelector = "\uFE0F";
  constexpr size_t kDaySize = 10;
  const std::string_view emoji = FirstCharacter(text);
  Range key = content.RangeOf(emoji);
  if (text.substr(emoji.size()).starts_with(kVariationSelector))
    key.end += kVariationSelector.size();
  if (const auto* priority = std::ranges::find(kPriorities, emoji, &Priority::emoji);
      priority != kPriorities.end()) {
    return TaskField{
        TaskKey::kPriority, std::string(priority->name), {Notation::kEmoji, key, key, key}};
  }
  const auto* signifier = std::ranges::find(kSignifiers, emoji, &Signifier::emoji);
  if (signifier == kSignifiers.end()) return std::nullopt;
  if (signifier->key == TaskKey::kRepeat) {
    return TaskField{signifier->key, "", {Notation::kEmoji, key, key, {key.end, key.end}}};
  }
  std::string_view rest = text.substr(key.end - key.begin);
  while (IsWhiteSpace(FirstCodePoint(rest))) rest.remove_prefix(FirstCharacter(rest).size());
  if (!LooksLikeDay(rest)) return std::nullopt;
  const Range day = content.RangeOf(rest.substr(0, kDaySize));
  return TaskField{signifier->key,
                   CanonicalDate(content.Text(day)).value_or(""),
                   {Notation::kEmoji, {key.begin, day.end}, key, day}};
}

// A date may be a link to its daily note.
std::string ValueOfTaskField(TaskKey key, std::string_view written) {
  if (key == TaskKey::kRepeat) return {};
  if (key == TaskKey::kPriority) {
    const std::string name = Fold(written);
    return std::ranges::count(kPriorities, name, &Priority::name) > 0 ? name : "";
  }
  const auto link = ParseWikilink(written);
  return CanonicalDate(link ? NoteNameOf(link->target) : written).value_or("");
}

std::vector<TaskField> FindTaskFields(const Content& content, Range line) {
  std::vector<TaskField> fields;
  for (const InlineField& field : FindBracketedFields(content, line)) {
    const auto* name = std::ranges::find(kTaskKeyNames, Fold(content.Text(field.key)));
    if (name == kTaskKeyNames.end()) continue;
    const auto key = static_cast<TaskKey>(name - kTaskKeyNames.begin());
    fields.push_back({key, ValueOfTaskField(key, content.Text(field.value)), field});
  }
  const std::string_view text = content.text().substr(0, line.end);
  // Each of the emoji starts with one of these bytes.
  for (size_t at = line.begin; (at = text.find_first_of("\xE2\xF0", at)) != std::string_view::npos;
       ++at) {
    const auto field = EmojiField(content, text.substr(at));
    if (field && content.ProseAt(at) != nullptr) fields.push_back(*field);
  }
  std::ranges::sort(fields, {}, [](const TaskField& field) { return field.written.whole.begin; });
  return fields;
}

}  // namespace

std::string_view NameOf(TaskKey key) { return kTaskKeyNames.at(static_cast<size_t>(key)); }

std::string_view EmojiOf(TaskKey key) {
  const auto* found = std::ranges::find(kSignifiers, key, &Signifier::key);
  return found != kSignifiers.end() ? found->emoji : "";
}

const TaskField* Task::Find(TaskKey key) const {
  const TaskField* first = nullptr;
  for (const TaskField& field : fields) {
    if (field.key != key) continue;
    if (!field.value.empty()) return &field;
    if (first == nullptr) first = &field;
  }
  return first;
}

std::optional<bool> IsDone(std::string_view status) {
  return status == "-" ? std::nullopt : std::optional(status == "x" || status == "X");
}

std::vector<Task> FindTasks(const Content& content) {
  std::vector<Task> tasks;
  if (!MayHaveTasks(content)) return tasks;
  const std::string_view text = content.text();
  const std::vector<markdown::ListItem>& items = content.document().list_items;
  for (size_t i = 0; i < items.size(); ++i) {
    const markdown::ListItem& item = items[i];
    const auto status = StatusAt(text, item.begin);
    if (!status || content.ProseAt(item.begin) == nullptr || content.IsHidden(item.begin)) continue;
    const Range rest =
        content.RangeOf(Trim(content.Text({status->end + 1, yaml::LineEnd(text, status->end)})));
    const bool has_child = i + 1 < items.size() && items[i + 1].parent == i;
    tasks.push_back(
        {.line = content.LineAt(item.mark),
         .parent_line =
             item.parent != markdown::kNoListItem ? content.LineAt(items[item.parent].mark) : 0,
         .status = *status,
         .text = rest,
         .fields = FindTaskFields(content, rest),
         .mark = item.mark,
         .own_end = has_child
                        ? yaml::LineEnd(
                              text, text.find_last_not_of(
                                        " \t\r\n>", yaml::LineStart(text, items[i + 1].mark) - 1))
                        : item.end,
         .end = item.end});
  }
  return tasks;
}

}  // namespace datanotes
