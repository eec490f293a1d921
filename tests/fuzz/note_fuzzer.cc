// The input is a line of JSON, a value to write, and then a note.
#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "base/json.h"
#include "tests/fuzz/fuzzing.h"
#include "vault/items/field_edit.h"
#include "vault/items/heading_edit.h"
#include "vault/items/tag_edit.h"
#include "vault/items/task_edit.h"
#include "vault/note/edit.h"
#include "vault/note/fences.h"
#include "vault/note/note.h"
#include "vault/obsidian/template.h"

namespace datanotes {
namespace {

Json PropertiesOf(std::string_view text) { return Json::parse(PropertiesJson(ParseNote(text))); }

// The keys of its broken entries.
std::set<std::string> BrokenKeys(const Note& note) {
  std::set<std::string> keys;
  for (const Property& property : note.properties) {
    if (!property.fault.empty()) keys.insert(property.key);
  }
  return keys;
}

bool IsSound(const Note& note) {
  return !note.unreadable && !note.flaw && BrokenKeys(note).empty();
}

void CheckEdit(std::string_view text, const Note& note, const PropertyEdit& edit) {
  const auto edited = UnlessRefused([&] { return EditProperties(text, std::array{edit}); });
  if (!edited) {
    // Explicit keys, which start with '?', are the one layout that the editor may decline.
    const bool ordinary = text.find('?') == std::string_view::npos && edit.key.size() < 100;
    Promise(!IsSound(note) || !ordinary, "a sound note can be edited", edit.key);
    return;
  }
  Json expected = PropertiesOf(text);
  const Note result = ParseNote(*edited);
  Json found = PropertiesOf(*edited);
  if (edit.value) {
    Promise(found[edit.key] == *edit.value, "the value reads back", *edited);
    found.erase(edit.key);
  }
  expected.erase(edit.key);
  std::set<std::string> left = BrokenKeys(note);
  const bool mends = left.erase(edit.key) > 0;
  Promise(
      !result.unreadable && !result.flaw && BrokenKeys(result) == left && (mends || left.empty()),
      "the result is sound, but for the entries that a fix leaves alone", *edited);
  Promise(found == expected, "no other value changes", *edited);
  Promise(result.body == note.body, "the body stays", *edited);
  if (!left.empty()) return;
  Promise(EditProperties(*edited, std::array{edit}) == *edited, "a repeat is no write", *edited);
}

// The editors read their results back themselves, so they need only end in a text or a refusal.
void CheckItemEdits(std::string_view text, const std::string& value) {
  const Content content(text);
  const auto apply = [](const auto& editor, const auto& edit) {
    UnlessRefused([&] { return editor.Apply(std::array{edit(editor)}); });
  };
  if (const size_t count = FindTags(content).size()) {
    apply(TagEditor(content), [&](const auto& tags) { return tags.Update(0, value); });
    apply(TagEditor(content), [&](const auto& /*tags*/) { return TagEditor::Delete(count - 1); });
  }
  const TaskValues task{.text = value, .fields = {{TaskKey::kDue, "2031-05-04"}}};
  apply(TaskEditor(content), [&](const auto& tasks) { return tasks.Insert(task, std::nullopt); });
  if (!FindTasks(content).empty()) {
    apply(TaskEditor(content), [&](const auto& tasks) { return tasks.Update(0, task); });
    apply(TaskEditor(content), [&](const auto& /*tasks*/) { return TaskEditor::Delete(0); });
  }
  if (const size_t count = FindFields(content).size()) {
    apply(FieldEditor(content), [&](const auto& all) { return all.Update(count - 1, "k", value); });
    apply(FieldEditor(content),
          [&](const auto& /*all*/) { return FieldEditor::Delete(count - 1); });
  }
  if (!FindHeadings(content).empty()) {
    apply(HeadingEditor(content), [&](const auto& all) { return all.Update(0, value, value); });
  }
}

}  // namespace

void Fuzz(std::string_view input) {
  const std::string_view line = TakeLine(input);
  const Note note = ParseNote(input);
  if (note.unreadable) return;
  const std::string_view front = input.substr(0, BodyOffset(input));
  Promise(front.size() + note.body.size() == input.size(), "front and body make up the note");
  Promise(PropertiesOf(front) == PropertiesOf(input), "a front reads alone as in its note");

  CheckItemEdits(input, std::string(line));
  UnlessRefused([&] { return FillNoteTemplate(input, {}, {.title = "a: 'b'", .zone = "UTC"}); });

  // A new body may mend a front matter that is not recognised, and so bring values.
  const auto edited = UnlessRefused([&] { return ReplaceBody(input, line); });
  if (edited && !FindFences(input).flaw) {
    Promise(ParseNote(*edited).body == line, "a body reads back", *edited);
    Promise(PropertiesOf(*edited) == PropertiesOf(input), "a body changes no value", *edited);
  }
  const auto value = UnlessRefused([&] { return ParseJson(fmt::format("[[{}]]", line), "value"); });
  const Json written = value && value->front().size() == 1 ? value->front().front() : Json("text");
  if (note.Find("fresh") == nullptr) CheckEdit(input, note, {"fresh", written});
  for (size_t i = 0; i < std::min<size_t>(note.properties.size(), 4); ++i) {
    const std::string& key = note.properties[i].key;
    CheckEdit(input, note, {key, written});
    CheckEdit(input, note, {key, std::nullopt});
    UnlessRefused([&] { return RenameProperty(input, key, "renamed"); });
  }
}

}  // namespace datanotes
