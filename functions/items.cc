#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "functions/as_of.h"
#include "functions/families.h"
#include "journal/operations/lists/writers.h"
#include "vault/note/links.h"

namespace datanotes {
namespace {

// A link depends on the other files' paths, though not on their texts.
Snapshot VaultOfLinks(Session& session, const Arguments& arguments, std::span<const Cell> paths) {
  return paths.empty() ? WholeVaultToList(session, arguments) : VaultToList(session, arguments);
}

Snapshot VaultOfItems(Session& session, const Arguments& arguments, std::span<const Cell> paths) {
  return paths.size() == 1 ? NoteToList(session, arguments, std::get<std::string_view>(paths[0]))
                           : VaultOfLinks(session, arguments, paths);
}

TableFunction ListOfItems(const ItemList& items, Declaration declaration,
                          std::optional<ListWrites> writes = std::nullopt) {
  TableFunction function{.declaration = std::move(declaration),
                         .share = Share::kNotes,
                         .items = items,
                         .writes = std::move(writes)};
  function.declaration.optional = {kAsOf};
  for (const ItemColumn& column : ExtractorOf(items.kind).columns) {
    const Comparison& comparison = column.comparison;
    function.columns.push_back({.name = std::string(column.name),
                                .type = comparison.untyped ? "" : AffinityOf(comparison.type),
                                .hidden = column.hidden,
                                .collation = comparison.collation});
  }
  return function;
}

Value NameOfLink(Session& /*session*/, const Arguments& arguments) {
  if (!arguments.Has("link")) return {};
  return std::string(LinkName(ToText(arguments.Get("link"))));
}

}  // namespace

void AddItemFunctions(Functions& functions) {
  functions.tables.push_back(ListOfItems(
      {ItemKind::kTags, VaultOfItems},
      {.name = "list_tags",
       .summary = "Lists each use of a tag, in a note's properties or in its body. Takes UPDATE, "
                  "INSERT and DELETE.",
       .example = "SELECT tag, count(DISTINCT path) AS notes FROM list_tags GROUP BY tag"},
      ListWrites{MakeTagWriter, {"tag"}, {"path", "tag", "source"}}));
  functions.tables.push_back(ListOfItems(
      {ItemKind::kTasks, VaultOfItems},
      {.name = "list_tasks",
       .summary = "Lists every task of every note, with its dates and priority. Takes UPDATE, "
                  "INSERT and DELETE.",
       .example = "SELECT count(*) AS open FROM list_tasks WHERE NOT done"},
      ListWrites{MakeTaskWriter,
                 {"status", "done", "text", "due", "scheduled", "start", "completion", "priority"},
                 {"path", "heading", "status", "done", "text", "due", "scheduled", "start",
                  "completion", "priority"}}));
  functions.tables.push_back(
      ListOfItems({ItemKind::kHeadings, VaultOfItems},
                  {.name = "list_headings",
                   .summary = "Lists every heading of every note. The hidden section is the text "
                              "below it. Takes UPDATE.",
                   .example = "SELECT count(*) AS titles FROM list_headings WHERE level = 1"},
                  ListWrites{.make = MakeHeadingWriter, .settable = {"heading", "section"}}));
  functions.tables.push_back(ListOfItems(
      {ItemKind::kFields, VaultOfItems},
      {.name = "list_fields",
       .summary = "Lists each property and inline field of every note, with a row for "
                  "each item of a list. Takes UPDATE, INSERT and DELETE.",
       .example = "SELECT path, value FROM list_fields WHERE key = 'title'"},
      ListWrites{MakeFieldWriter, {"key", "value"}, {"path", "source", "key", "value"}}));
  functions.tables.push_back(ListOfItems(
      {ItemKind::kLinksInFull, VaultOfLinks, ItemKind::kLinks},
      {.name = "list_links",
       .summary = "Lists every link of every note, and the file that it names; "
                  "target_path is NULL if the link is broken.",
       .example = "SELECT count(*) AS broken FROM list_links WHERE target_path IS NULL"}));
  functions.scalars.push_back(
      {.declaration = {.name = "link_name",
                       .required = {"link"},
                       .summary =
                           "The name of the note in a link, without folder, heading or alias.",
                       .example = "SELECT link_name('[[people/Ada|her]]')"},
       .access = Access::kPure,
       .share = Share::kRows,
       .call = NameOfLink});
}

}  // namespace datanotes
