#include "journal/operations/tables/column_values.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/progress.h"
#include "journal/links/link_graph.h"
#include "journal/links/link_text.h"
#include "journal/operations/cells.h"
#include "journal/operations/tables/rewrite_notes.h"
#include "journal/rules/check.h"
#include "journal/snapshot/row_numbers.h"

namespace datanotes {
namespace {

// Sets the values that a row is to be given. It may run on any thread.
using Assign = std::function<void(const NoteRef& row, const Note& note, NewValues& values)>;

bool SetsAny(const NewValues& values) {
  return std::ranges::any_of(values, [](const auto& value) { return value.has_value(); });
}

bool HasBrokenFront(const NoteRef& row) {
  return std::ranges::count(row.problems(), "unreadable", &Problem::code) > 0;
}

// Writes what `assign` gives each row, and keeps the generated columns of those rows in step.
void AssignRows(Edits& edits, const Table& table, const Assign& assign) {
  const Snapshot snapshot = edits.now();
  RewriteNotes(edits, snapshot.Rows(table), "write to every row",
               [&](const NoteRef& row, const std::string& text) -> std::optional<std::string> {
                 NewValues values(table.columns.size());
                 assign(row, ParseNote(text), values);
                 if (!SetsAny(values)) return std::nullopt;
                 Regenerate(table, row, values);
                 return EditProperties(text, EditsOf(table, values));
               });
}

// An item of the type `old` as text that reads as a `wanted`, where there is an obvious way.
Json Recast(Type old, const Value& item, const ValueType& wanted) {
  std::string text = ToText(Borrow(item));
  if (ValueFromJson(wanted, text).fault.empty()) return text;
  if (wanted.type == Type::kLink && old != Type::kLink) return "[[" + text + "]]";
  return text;
}

Conversion ConvertEntry(const ValueType& old, const ValueType& type, const yaml::Node& entry) {
  Conversion direct = ValueFromYaml(type, entry);
  if (direct.fault.empty()) return direct;
  const ValueType element{.type = type.element(), .values = type.values};
  Json items = Json::array();
  for (const Value& item : ItemsOf(old, Borrow(ValueFromYaml(old, entry).value))) {
    items.push_back(Recast(old.element(), item, element));
  }
  if (items.empty() || old.element() == Type::kJson) return direct;
  return ValueFromJson(type, items.size() == 1 ? items.front() : items);
}

// Gives each row that a link of `side` names a link back, in one write however many name it. A row
// with room for one link keeps the one that it has.
void AddLinksBack(Edits& edits, const Hop& side) {
  const Snapshot snapshot = edits.now();
  const Column& column = side.table->columns[side.column];
  const Table& other = *column.ref;
  const size_t back = column.inverse.value_or(0);
  LinkGraph graph(snapshot);
  std::map<NoteId, Json> missing;
  for (const NoteRef& row : snapshot.Rows(*side.table)) {
    CheckInterrupt();
    for (const NoteId id : graph.Targets(row, side.column)) {
      const NoteRef target = *snapshot.Find(id);
      if (snapshot.TableOf(target) != &other || graph.Names(target, back, row.id())) continue;
      missing[id].push_back(NewLink(graph.neighbours().resolver(), edits.files(), target, row));
    }
  }
  if (missing.empty()) return;
  AssignRows(edits, other, [&](const NoteRef& row, const Note& /*note*/, NewValues& values) {
    const Column& partner = other.columns[back];
    const auto found = missing.find(row.id());
    if (found == missing.end() || HasBrokenFront(row) || HasProblemIn(row.problems(), partner))
      return;
    Json links = ValueToJson(partner.type, row.cell(back));
    if (partner.type.type == Type::kList) {
      for (const Json& link : found->second) links.push_back(link);
    } else if (links.is_null()) {
      links = found->second.front();
    }
    values[back] = ValueFromJson(partner.type, links).value;
  });
}

// Takes from the inverse of `side` each link to a row that does not name its holder in `side`.
void RemoveLinksBack(Edits& edits, const Hop& side) {
  const Snapshot snapshot = edits.now();
  const Column& column = side.table->columns[side.column];
  const Table& other = *column.ref;
  const size_t back = column.inverse.value_or(0);
  LinkGraph graph(snapshot);
  std::map<NoteId, Json> kept;
  for (const NoteRef& row : snapshot.Rows(other)) {
    CheckInterrupt();
    Json links = Json::array();
    bool stale = false;
    graph.ForEachLink(row, back, [&](std::string_view link, const std::optional<NoteRef>& file) {
      // A value that cannot be read may well name the row.
      if (file && snapshot.TableOf(*file) == side.table && !HasBrokenFront(*file) &&
          !HasProblemIn(file->problems(), column) && !graph.Names(*file, side.column, row.id())) {
        stale = true;
      } else {
        links.push_back(link);
      }
    });
    if (stale && !HasBrokenFront(row)) kept[row.id()] = std::move(links);
  }
  if (kept.empty()) return;
  AssignRows(edits, other, [&](const NoteRef& row, const Note& /*note*/, NewValues& values) {
    const auto found = kept.find(row.id());
    if (found != kept.end())
      values[back] = ValueFromJson(other.columns[back].type, found->second).value;
  });
}

bool WritesItsKey(const Table& table, const Column& column) {
  return column.dense || (column.identity == Identity::kFilename && !table.folder_chosen);
}

}  // namespace

void FillDefaults(Edits& edits, const Table& table, std::span<const size_t> columns) {
  std::map<size_t, Value> defaults;
  for (const size_t i : columns) {
    if (table.columns[i].default_value.is_null()) continue;
    defaults[i] = DefaultOf(table, table.columns[i], edits.now().schema().config);
  }
  if (defaults.empty()) return;
  AssignRows(edits, table, [&](const NoteRef& row, const Note& /*note*/, NewValues& values) {
    for (const auto& [i, value] : defaults) {
      if (IsNull(row.cell(i)) && !HasProblemIn(row.problems(), table.columns[i])) values[i] = value;
    }
  });
}

void FillNumbers(Edits& edits, const Table& table) {
  const size_t column = table.number_column.value();
  const Snapshot start = edits.now();
  for (const NoteRef& row : start.Rows(table)) {
    if (!IsNull(row.cell(column)) || HasProblemIn(row.problems(), table.columns[column])) continue;
    std::vector<std::optional<Cell>> cells(table.columns.size());
    cells[column] = NextNumber(edits.now(), table, edits.retired_numbers());
    SetCells(edits, row.id(), cells);
  }
}

void FillComputed(Edits& edits, const Table& table, std::span<const size_t> columns) {
  const auto any = [&](const auto& test) {
    return std::ranges::any_of(columns, [&](size_t i) { return test(table.columns[i]); });
  };
  if (any([](const Column& c) {
        return c.identity == Identity::kUuid || c.identity == Identity::kCreated;
      })) {
    RequireWritableTable(table);
    const Snapshot snapshot = edits.now();
    for (const NoteRef& row : snapshot.Rows(table)) {
      CheckInterrupt();
      CompleteIdentities(edits, row.id());
    }
  }
  for (const size_t i : columns) CompleteInverse(edits, table, i);
  if (!any([&](const Column& c) { return !c.generated.empty() || WritesItsKey(table, c); })) return;
  AssignRows(edits, table, [&](const NoteRef& row, const Note& note, NewValues& values) {
    NewValues generated(values.size());
    Regenerate(table, row, generated);
    for (const size_t i : columns) {
      const Column& column = table.columns[i];
      values[i] = generated[i];
      if (!values[i] && WritesItsKey(table, column) && note.Find(column.name) == nullptr) {
        values[i] = Own(row.cell(i));
      }
    }
  });
}

void RegenerateRows(Edits& edits, const Table& table) {
  if (std::ranges::all_of(table.columns, [](const Column& c) { return c.generated.empty(); }))
    return;
  RequireWritableTable(table);
  const Snapshot snapshot = edits.now();
  for (const NoteRef& row : snapshot.Rows(table)) {
    CheckInterrupt();
    if (!HasBrokenFront(row)) KeepGeneratedInStep(edits, row.id());
  }
}

void CompleteInverse(Edits& edits, const Table& table, size_t column) {
  const std::optional<size_t> back = table.columns[column].inverse;
  if (!back) return;
  AddLinksBack(edits, {table.columns[column].ref, *back});
  AddLinksBack(edits, {&table, column});
}

void MirrorColumn(Edits& edits, const Table& table, size_t column) {
  // A column that is its own inverse has no other side to be wrong.
  const Column& declared = table.columns[column];
  if (declared.ref != &table || declared.inverse != column)
    RemoveLinksBack(edits, {&table, column});
  AddLinksBack(edits, {&table, column});
}

void WriteFileNames(Edits& edits, const Table& table, size_t column) {
  const Column& declared = table.columns[column];
  AssignRows(edits, table, [&](const NoteRef& row, const Note& note, NewValues& values) {
    const Property* entry = note.Find(declared.name);
    Value name = Own(row.cell(column));
    if (entry == nullptr || ValueFromYaml(declared.type, entry->value).value != name) {
      values[column] = std::move(name);
    }
  });
}

void ConvertValues(Edits& edits, const Table& table, size_t column, const ValueType& old) {
  const Column& declared = table.columns[column];
  const Config& config = edits.now().schema().config;
  AssignRows(edits, table, [&](const NoteRef& /*row*/, const Note& note, NewValues& values) {
    const Property* entry = note.Find(declared.name);
    if (entry == nullptr || !entry->fault.empty()) return;
    Value value = ConvertEntry(old, declared.type, entry->value).value;
    if (IsNull(value) || yaml::ToJson(entry->value) == ValueToJson(declared.type, Borrow(value))) {
      return;
    }
    values[column] = InTimeZone(declared, std::move(value), config);
  });
}

}  // namespace datanotes
