#include "journal/items/item_kinds.h"

#include <array>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "journal/items/link_rows.h"
#include "vault/items/fields.h"
#include "vault/items/headings.h"
#include "vault/items/tags.h"
#include "vault/items/tasks.h"

namespace datanotes {
namespace {

using Holds = ItemColumn::Holds;

std::string_view SourceName(const PropertyPlace& place) {
  return place.property != nullptr ? "properties" : "body";
}

void ExtractTags(Resolver& resolver, const NoteRef& note, ItemCells& cells) {
  const std::string text = resolver.snapshot().Text(note);
  const Content content(text);
  for (Tag& tag : FindTags(content)) {
    cells.Add({cells.Keep(std::move(tag.name)), int64_t{tag.line}, SourceName(tag.place)});
  }
}

// As a list column holds them: in JSON, each once, and NULL if there is none.
Value TagsOfTask(const Content& content, const Task& task) {
  const std::vector<Tag> tags = FindTags(content, task.text);
  if (tags.empty()) return {};
  std::unordered_set<std::string_view> seen;
  Json names = Json::array();
  for (const Tag& tag : tags) {
    if (seen.insert(tag.name).second) names.push_back(tag.name);
  }
  return Dump(names);
}

void ExtractTasks(Resolver& resolver, const NoteRef& note, ItemCells& cells) {
  const std::string text = resolver.snapshot().Text(note);
  const Content content(text);
  const std::vector<Task> tasks = FindTasks(content);
  if (tasks.empty()) return;
  std::vector<Heading> headings = FindHeadings(content);
  auto below = headings.begin();
  Cell heading;
  for (const Task& task : tasks) {
    for (; below != headings.end() && below->line < task.line; ++below)
      heading = cells.Keep(std::move(below->text));
    const auto field = [&](TaskKey key) {
      const TaskField* found = task.Find(key);
      return found != nullptr ? cells.Keep(TextUnlessEmpty(found->value)) : Cell();
    };
    const std::string_view status = content.Text(task.status);
    const std::optional<bool> done = IsDone(status);
    cells.Add({int64_t{task.line}, cells.Keep(std::string(status)),
               done ? int64_t{*done ? 1 : 0} : Cell(),
               cells.Keep(std::string(content.Text(task.text))), heading,
               task.parent_line != 0 ? int64_t{task.parent_line} : Cell(), field(TaskKey::kDue),
               field(TaskKey::kScheduled), field(TaskKey::kStart), field(TaskKey::kCompletion),
               field(TaskKey::kPriority), cells.Keep(TagsOfTask(content, task))});
  }
}

void ExtractHeadings(Resolver& resolver, const NoteRef& note, ItemCells& cells) {
  const std::string text = resolver.snapshot().Text(note);
  for (Heading& heading : FindHeadings(Content(text))) {
    cells.Add({int64_t{heading.line}, int64_t{heading.level}, cells.Keep(std::move(heading.text)),
               ExcerptAt(heading.section)});
  }
}

void ExtractFields(Resolver& resolver, const NoteRef& note, ItemCells& cells) {
  const std::string text = resolver.snapshot().Text(note);
  const Content content(text);
  const char* last_key = nullptr;
  Cell key;
  for (NoteField& field : FindFields(content)) {
    if (std::exchange(last_key, field.key.data()) != field.key.data())
      key = cells.Keep(std::string(field.key));
    cells.Add(
        {int64_t{field.line}, SourceName(field.place), key, cells.Keep(std::move(field.value))});
  }
}

Comparison ByPriority() {
  Column column{.type = {.type = Type::kEnum}};
  column.ordered = true;
  for (const Priority& priority : kPriorities) column.type.values.emplace_back(priority.name);
  return {Type::kEnum, CollationOf(column)};
}

std::array<Extractor, kItemKinds> MakeExtractors() {
  const Comparison text;
  const Comparison integer{Type::kInteger};
  const Comparison date{Type::kDate};
  const Comparison caseless{.collation = CaselessCollation()};
  const ItemColumn path{"path", text, false, Holds::kOwnPath};
  const ItemColumn line{"line", integer};
  const ItemColumn source{"source", text};
  const Extractor links{.name = "links",
                        .columns = {path,
                                    {"property", text},
                                    {"target", text},
                                    {"target_path", text, false, Holds::kTargetPath}},
                        .rows_per_note = 6,
                        .resolves = true,
                        .extract = ExtractLinks};
  Extractor links_in_full = links;
  links_in_full.name = "links-in-full";
  links_in_full.columns.insert(links_in_full.columns.end(), {{"line", integer, true},
                                                             {"heading", text, true},
                                                             {"alias", text, true},
                                                             {"embed", integer, true}});
  links_in_full.extract = ExtractLinksInFull;
  return {{{.name = "tags",
            .columns = {path, {"tag", caseless}, line, source},
            .rows_per_note = 2,
            .extract = ExtractTags},
           {.name = "tasks",
            .columns = {path,
                        line,
                        {"status", text},
                        {"done", integer},
                        {"text", text},
                        {"heading", text},
                        {"parent_line", integer},
                        {"due", date},
                        {"scheduled", date},
                        {"start", date},
                        {"completion", date},
                        {"priority", ByPriority()},
                        {"tags", text}},
            .rows_per_note = 2,
            .extract = ExtractTasks},
           {.name = "headings",
            .columns = {path,
                        line,
                        {"level", integer},
                        {"heading", text},
                        {"section", text, true, Holds::kExcerpt}},
            .rows_per_note = 4,
            .extract = ExtractHeadings},
           {.name = "fields",
            .columns = {path, line, source, {"key", caseless}, {"value", {.untyped = true}}},
            .rows_per_note = 6,
            .extract = ExtractFields},
           links,
           links_in_full}};
}

}  // namespace

const Extractor& ExtractorOf(ItemKind kind) {
  // Never destroyed, since threads outlive static objects.
  static const auto& extractors = *new auto(MakeExtractors());
  return extractors.at(static_cast<size_t>(kind));
}

}  // namespace datanotes
