#include "journal/feed/event.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "journal/snapshot/derived_id.h"
#include "vault/note/note.h"
#include "vault/schema/row_json.h"

namespace datanotes {
namespace {

// In the order of EventKind.
constexpr std::array<std::string_view, 7> kKindNames = {
    "insert", "update", "delete", "move", "metastore", "unreadable", "tool_call"};

Json RowOfSide(const std::optional<EventSide>& side, const Table* table) {
  return side ? RowJson(ParseNote(side->front), table) : Json::object();
}

Json ChangeOfKey(const Json* before, const Json* after) {
  ObjectBuilder change(2);
  if (before != nullptr) change.Add("before", *before);
  if (after != nullptr) change.Add("after", *after);
  return change.Finish();
}

Json ChangesBetween(const Json& before, const Json& after) {
  const auto& old_entries = before.get_ref<const Json::object_t&>();
  std::unordered_map<std::string_view, const Json*> unmatched(old_entries.size());
  for (const auto& [key, value] : old_entries) unmatched.emplace(key, &value);

  ObjectBuilder changes(before.size() + after.size());
  for (const auto& [key, value] : after.get_ref<const Json::object_t&>()) {
    const auto match = unmatched.extract(key);
    const Json* old_value = match ? match.mapped() : nullptr;
    if (old_value == nullptr || *old_value != value)
      changes.Add(key, ChangeOfKey(old_value, &value));
  }
  for (const auto& [key, value] : old_entries) {
    if (unmatched.contains(key)) changes.Add(key, ChangeOfKey(&value, nullptr));
  }
  return changes.Finish();
}

// Null if the note holds one that is no text.
Json IdOfSide(const Json& row, const EventSide& side, const Table* table) {
  const bool may_hold_one = table != nullptr && table->id_column;
  const auto id = may_hold_one ? row.find(table->columns[*table->id_column].name) : row.end();
  if (id == row.end() || id->is_null()) return DerivedId(side.state.origin, side.state.path);
  return id->is_string() ? *id : Json();
}

// Adds what tells the row and its change, and gives the row.
Json AddRowChange(ObjectBuilder& json, const LoadedEvent& event) {
  const bool of_row = event.table != kNoTable;
  const Table* old_table = of_row ? event.catalog_before->Find(event.table) : nullptr;
  const Table* new_table = of_row ? event.catalog_after->Find(event.table) : nullptr;
  const bool lost = event.kind == EventKind::kUnreadable;
  const bool ended = lost || event.kind == EventKind::kDelete;
  Json before = RowOfSide(event.old_side, old_table);
  Json after = ended ? Json::object() : RowOfSide(event.new_side, new_table);

  const auto& place = event.kind == EventKind::kDelete ? event.old_side : event.new_side;
  json.Add("path", place.value().state.path);
  const bool moved = event.old_side && event.old_side->state.path != place->state.path;
  if (moved && event.kind != EventKind::kUpdate) json.Add("old_path", event.old_side->state.path);

  const Json old_id = event.old_side ? IdOfSide(before, *event.old_side, old_table) : Json();
  const Json id = ended ? old_id : IdOfSide(after, *place, new_table);
  if (event.table != kNoTable && !id.is_null()) json.Add("row_id", id);
  json.Add("id", id);
  // Of an update that comes with a move, the move has told it.
  const bool told = moved && event.kind == EventKind::kUpdate;
  if (event.old_side && old_id != id && !told) json.Add("old_id", old_id);
  if (!lost && event.kind != EventKind::kMove) json.Add("changes", ChangesBetween(before, after));
  return ended ? std::move(before) : std::move(after);
}

// Each row of a mixed transaction shows the statement that would have changed it so.
std::string_view OpOfEvent(const LoadedEvent& event) {
  const std::string& op = event.origin->commit.op;
  if (op != "batch" || event.table == kNoTable || event.row_side() == nullptr) return op;
  if (event.kind == EventKind::kInsert) return "insert_row";
  return event.kind == EventKind::kDelete ? "delete_rows" : "update_row";
}

// The one that the commit's metastore event has given it, unless that dropped it.
Json TableNameOf(const LoadedEvent& event) {
  if (event.table == kNoTable) return nullptr;
  const Catalog& after = *event.catalog_after;
  return (after.Find(event.table) != nullptr ? after : *event.catalog_before).NameOf(event.table);
}

Json ToolCallOf(const EventOrigin& origin) {
  Json call = {{"tool", origin.commit.op}, {"args", Json::object()}, {"ok", true}};
  const Json& details = origin.details;
  if (details.contains("statement")) call["args"]["statement"] = details["statement"];
  if (details.contains("summary")) call["summary"] = details["summary"];
  call["served_by"] = "sqlite";
  return call;
}

void AddViolations(ObjectBuilder& json, const LoadedEvent& event) {
  if (event.violations.empty()) return;
  Json fields = ParseJson(event.violations, "an event's violations");
  for (auto& [key, value] : fields.get_ref<Json::object_t&>()) json.Add(key, std::move(value));
}

}  // namespace

const EventSide* LoadedEvent::row_side() const {
  if (kind == EventKind::kUnreadable) return nullptr;
  const auto& side = kind == EventKind::kDelete ? old_side : new_side;
  return side ? &*side : nullptr;
}

const Catalog& LoadedEvent::row_catalog() const {
  return kind == EventKind::kDelete ? *catalog_before : *catalog_after;
}

size_t LoadedEvent::text_bytes() const {
  const auto* text = body ? body->get_ptr<const std::string*>() : nullptr;
  return (old_side ? old_side->front.size() : 0) + (new_side ? new_side->front.size() : 0) +
         (text != nullptr ? text->size() : 0);
}

EventKind ParseKind(std::string_view name) {
  const auto* found = std::find(kKindNames.begin(), kKindNames.end(), name);
  if (found == kKindNames.end()) {
    Fail(Code::kInvalid, "'{}' is no kind of event; use {}", name, fmt::join(kKindNames, ", "));
  }
  return static_cast<EventKind>(found - kKindNames.begin());
}

Json RenderEvent(const LoadedEvent& event) {
  constexpr size_t kMostFields = 20;
  const EventOrigin& origin = *event.origin;
  const bool by_hand = origin.commit.op.empty();
  ObjectBuilder json(kMostFields);
  json.Add("seq", event.seq);
  json.Add("at", origin.at);
  json.Add("table", TableNameOf(event));
  json.Add("kind", kKindNames.at(static_cast<size_t>(event.kind)));
  if (!by_hand) json.Add("op", OpOfEvent(event));

  Json row;
  if (event.kind == EventKind::kMetastore) {
    json.Add("path", origin.metastore_path);
    json.Add("tables", event.tables);
  } else if (event.kind == EventKind::kToolCall) {
    json.Add("path", "");
    json.Add("call", ToolCallOf(origin));
  } else {
    if (event.is_erasure()) {
      json.Add("id", ParseJson(event.details, "an erased note's event").at("id"));
    } else {
      row = AddRowChange(json, event);
    }
    json.Add("version", event.version ? Json(*event.version) : Json());
  }
  json.Add("source", by_hand ? "external" : "engine");
  if (event.row_side() != nullptr) json.Add("row", std::move(row));
  if (event.body) json.Add("body", *event.body);
  AddViolations(json, event);
  if (origin.details.contains("actor")) json.Add("actor", origin.details["actor"]);
  if (!origin.commit.migration_id.empty()) json.Add("migration_id", origin.commit.migration_id);
  return json.Finish();
}

}  // namespace datanotes
