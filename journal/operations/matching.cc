#include "journal/operations/matching.h"

#include <fmt/core.h>

#include <array>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "journal/links/resolve.h"
#include "journal/operations/cells.h"
#include "vault/filter/selector.h"
#include "vault/note/link_names.h"

namespace datanotes {
namespace {

// `type` is that of a key which is no column.
std::string WithValue(const Table& table, std::string text, const std::string& key, Json value,
                      Type type) {
  const Column undeclared{.name = key, .type = {.type = type, .items = Type::kJson}};
  const auto index = table.FindColumn(key);
  const Column& column = index ? table.columns[*index] : undeclared;
  if (column.type.element() == Type::kLink && value.is_string() &&
      !ParseWikilink(value.get_ref<const std::string&>())) {
    value = "[[" + value.get<std::string>() + "]]";
  }
  const Note note = ParseNote(text);
  const Property* entry = note.Find(key);
  const Value held = entry != nullptr ? ValueFromYaml(column.type, entry->value).value : Value();
  if (column.type.type == Type::kList && !value.is_array()) {
    Json items = ValueToJson(column.type, Borrow(held));
    items.push_back(std::move(value));
    value = std::move(items);
  } else if (!IsNull(held)) {
    return text;
  }
  const Value wanted = ValueFromJson(column.type, value).value;
  return IsNull(wanted) ? text : EditProperties(text, std::array{EditOf(column, Borrow(wanted))});
}

std::string WithCondition(const Table& table, std::string text, const std::string& key,
                          const Json& test) {
  const Json operators = test.is_object() ? test : Json::object({{"eq", test}});
  for (const auto& entry : operators.items()) {
    const std::string& name = entry.key();
    const Json& operand = entry.value();
    if (name == "eq" || (name == "in" && !operand.empty())) {
      text =
          WithValue(table, std::move(text), key, name == "in" ? operand[0] : operand, Type::kJson);
    } else if (name == "contains" || name == "icontains") {
      text = WithValue(table, std::move(text), key, operand, Type::kList);
    }
  }
  return text;
}

bool Passes(std::string_view text, const Json& filter) {
  return Selector("", filter).Matches(Content(text));
}

std::string WithFilterMet(const Table& table, std::string text, const Json& filter) {
  for (const auto& entry : filter.items()) {
    const std::string& key = entry.key();
    if (key == "not" || Passes(text, Json::object({{key, entry.value()}}))) continue;
    if (key != "and" && key != "or") {
      text = WithCondition(table, std::move(text), key, entry.value());
      continue;
    }
    for (const Json& branch : entry.value()) {
      std::string met = WithFilterMet(table, text, branch);
      if (!Passes(met, branch)) continue;
      text = std::move(met);
      if (key == "or") break;
    }
  }
  return text;
}

// The tag goes where the table's other notes have theirs. In the body it comes last, or first if
// the end lies in code or a comment.
std::string WithTag(const Table& table, std::string text) {
  const Selector selector(table.tag, nullptr);
  const auto tagged = [&](std::string_view note) { return selector.Matches(Content(note)); };
  for (const std::string key : {"tags", "tag"}) {
    if (!table.FindColumn(key) || tagged(text)) continue;
    text = WithValue(table, std::move(text), key, table.tag, Type::kList);
  }
  if (tagged(text)) return text;
  const std::string body(ParseNote(text).body);
  if (Trim(body).empty()) return ReplaceBody(text, fmt::format("#{}\n", table.tag));
  std::string ending = ReplaceBody(
      text, fmt::format("{}{}\n#{}\n", body, body.ends_with('\n') ? "" : "\n", table.tag));
  return tagged(ending) ? ending : ReplaceBody(text, fmt::format("#{}\n\n{}", table.tag, body));
}

// Gives the operands that name the note `was` its new name. A bare name, which may as well be
// meant as text, counts only if `bare` is set.
void FollowNote(Json& filter, Resolver& then, const NoteRef& was, std::string_view name,
                bool bare) {
  if (filter.is_structured()) {
    for (Json& part : filter) FollowNote(part, then, was, name, bare);
  }
  if (!filter.is_string()) return;
  const auto& text = filter.get_ref<const std::string&>();
  const auto link = ParseWikilink(text);
  if ((!link && !bare) || !SameLookupName(LinkName(text), NoteNameOf(was.path()))) return;
  const auto named = then.Resolve("", link ? link->target : text);
  if (!named || named->id() != was.id()) return;
  filter = link ? fmt::format("[[{}]]", name) : std::string(name);
}

}  // namespace

std::string WithWhatMatches(const Table& table, std::string text) {
  if (!table.where.is_null()) text = WithFilterMet(table, std::move(text), table.where);
  if (!table.tag.empty()) text = WithTag(table, std::move(text));
  return text;
}

void FollowMovesInFilters(Edits& edits, const Snapshot& before, const Snapshot& unlinked,
                          std::span<const NoteId> placed) {
  if (unlinked.schema().selecting.empty()) return;
  Resolver then(before);
  for (const Table* table : unlinked.schema().selecting) {
    if (table->where.is_null()) continue;
    const TableId id = unlinked.catalog().IdOf(*table);
    const auto lost_rows = [&] { return edits.now().RowCount(id) < unlinked.RowCount(id); };
    Json where = table->where;
    for (const NoteId note : placed) {
      const auto was = before.Find(note);
      const auto is = unlinked.Find(note);
      if (!was || !is || NoteNameOf(was->path()) == NoteNameOf(is->path())) continue;
      FollowNote(where, then, *was, NoteNameOf(is->path()), lost_rows());
    }
    if (where != table->where) {
      yaml::Path place = table->location;
      place.insert(place.end(), {"options", "where"});
      edits.SetMetastore(yaml::Set(edits.now().schema().text, place, where));
    }
    if (!lost_rows()) continue;
    Fail(Code::kConstraint,
         "as their links follow the move, rows of {} would stop matching {}; let its `where` take "
         "both names with alter_table first",
         table->full_name, Dump(table->where));
  }
}

}  // namespace datanotes
