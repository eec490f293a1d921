#include "journal/operations/cells.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "journal/rules/check.h"
#include "journal/snapshot/derived_id.h"
#include "journal/store/log.h"
#include "vault/note/ids.h"
#include "vault/schema/generated.h"

namespace datanotes {
namespace {

// In nanoseconds. Nullopt for a note that is not on the disk yet.
std::optional<int64_t> BirthOf(const Edits& edits, NoteId note) {
  const auto saved = edits.start().Find(note);
  return saved ? edits.files().Birth(std::string(saved->path())) : std::nullopt;
}

// Whether the note's file is one that a commit of ours put there.
bool LastWrittenByUs(const Snapshot& snapshot, NoteId note) {
  const auto saved = snapshot.Find(note);
  const auto state = saved ? FindState(snapshot.store(), saved->header().state) : std::nullopt;
  const auto commit = state ? FindCommit(snapshot.store(), state->since) : std::nullopt;
  return commit && commit->origin == CommitOrigin::kSql;
}

// Whether an older row has this row's id. A write may replace the file and so reset its birth, but
// a row that kept the id through a write was the older then.
bool BorrowsItsId(const Edits& edits, const Table& table, const NoteRef& row, size_t column) {
  const auto holders = [&](size_t limit) {
    return edits.now().Holding(table, column, row.cell(column), limit);
  };
  if (holders(2).size() < 2) return false;
  const auto age = [&](const NoteRef& note) {
    return std::tuple(!LastWrittenByUs(edits.start(), note.id()),
                      BirthOf(edits, note.id()).value_or(std::numeric_limits<int64_t>::max()),
                      note.path());
  };
  const auto own = age(row);
  const auto older = [&](const NoteRef& other) { return age(other) < own; };
  // Among thousands of copies of a template, a few nearly always show an older one.
  constexpr size_t kFew = 16;
  return std::ranges::any_of(holders(kFew), older) || std::ranges::any_of(holders(SIZE_MAX), older);
}

// `instant` as a value of a date or datetime column.
Value ValueAt(const Column& column, Instant instant, const Config& config) {
  return ValueFromJson(column.type, DatetimeIn(instant, config.timezone)).value;
}

}  // namespace

void RequireWritableTable(const Table& table) {
  if (!table.unwritable.empty()) throw Error(Code::kConstraint, table.unwritable);
}

std::string WritableText(const Snapshot& snapshot, const NoteRef& note) {
  if (note.kind() == NoteKind::kNote) return snapshot.Text(note);
  const Problems problems = note.problems();
  RefuseNote(note.path(), problems.empty() ? "it is not a note" : problems.front().message);
}

Value Converted(const Column& column, Conversion conversion) {
  if (!conversion.fault.empty()) Fail(Code::kConstraint, "{}: {}", column.name, conversion.fault);
  return std::move(conversion.value);
}

void CheckEmptyTexts(const Snapshot& snapshot, const Table& table, const Row& row,
                     const std::vector<std::optional<Cell>>& given) {
  const auto is_empty_text = [&](size_t i) {
    const Column& column = table.columns[i];
    return column.type.type == Type::kString && column.identity == Identity::kNone &&
           column.generated.empty() && given[i] == Cell(std::string_view());
  };
  const auto& checks = snapshot.catalog().Derived<Rulebook>().Of(table).sql_checks;
  if (checks.empty()) return;
  std::vector<Value> cells;
  bool any = false;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    any = any || is_empty_text(i);
    cells.push_back(is_empty_text(i) ? Value(std::string()) : Own(row.cell(i)));
  }
  if (!any) return;
  for (const auto& check : checks) {
    if (const auto failure = check->Failure(LooseRow(row.path(), cells))) {
      RefuseNote(row.path(), CheckProblem(check->constraint(), *failure).message);
    }
  }
}

Value InTimeZone(const Column& column, Value value, const Config& config) {
  if (config.timezone.empty() || column.type.element() != Type::kDatetime || IsNull(value))
    return value;
  Json json = ValueToJson(column.type, Borrow(value));
  for (Json& item : json) {  // A lone value is its own only item.
    if (item.is_string()) item = WithZone(item.get<std::string>(), config.timezone);
  }
  return ValueFromJson(column.type, json).value;
}

Value DefaultOf(const Table& table, const Column& column, const Config& config) {
  if (column.identity == Identity::kUuid) return NewUuid();
  const Type type = column.type.type;
  const bool dated = type == Type::kDate || type == Type::kDatetime;
  if (column.identity == Identity::kCreated || (dated && column.default_value == "{now}")) {
    return ValueAt(column, Now(), config);
  }
  Json value = column.default_value;
  if (dated && value == "{today}")
    value = FormatDate(DatetimeIn(Now(), config.timezone), "YYYY-MM-DD");
  if (value.is_null()) value = table.fields.value(column.name, Json());
  return InTimeZone(column, Converted(column, ValueFromJson(column.type, value)), config);
}

bool WouldChange(const Column& column, const NoteRef& row, size_t index, const Value& value) {
  return Borrow(value) != row.cell(index) ||
         (IsNull(value) && HasProblemIn(row.problems(), column));
}

NewValues ChangedValues(const Snapshot& snapshot, const NoteRef& row,
                        const std::vector<std::optional<Cell>>& cells) {
  const Table& table = *snapshot.TableOf(row);
  NewValues values(table.columns.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::optional<Cell>& given = cells[i];
    if (!given || *given == row.cell(i)) continue;
    const Column& column = table.columns[i];
    Value value =
        AboutNote(row.path(), [&] { return Converted(column, ValueFromSql(column.type, *given)); });
    // Like NULL, the '[]' that json_group_array makes of it says nothing of an unreadable value.
    if (Borrow(value) == row.cell(i) && !ToText(*given).empty()) continue;
    value = InTimeZone(column, std::move(value), snapshot.schema().config);
    if (WouldChange(column, row, i, value)) values[i] = std::move(value);
  }
  return values;
}

PropertyEdit EditOf(const Column& column, const Cell& value) {
  PropertyEdit edit{.key = column.name, .type = &column.type};
  if (!IsNull(value) || column.dense) edit.value.emplace(ValueToJson(column.type, value));
  const Type type = column.type.element();
  if (type == Type::kDate || type == Type::kDatetime) edit.strings = yaml::Strings::kDates;
  return edit;
}

std::vector<PropertyEdit> EditsOf(const Table& table, const NewValues& values) {
  std::vector<PropertyEdit> properties;
  for (size_t i = 0; i < values.size(); ++i) {
    if (const auto& value = values[i])
      properties.push_back(EditOf(table.columns[i], Borrow(*value)));
  }
  return properties;
}

PropertyEdit ClaimEdit(const Table& table) { return {"table", Json(table.full_name)}; }

bool WriteProperties(Edits& edits, NoteId note, std::span<const PropertyEdit> properties) {
  if (properties.empty()) return false;
  const NoteRef was = *edits.now().Find(note);
  const std::string text = WritableText(edits.now(), was);
  std::string edited = AboutNote(was.path(), [&] { return EditProperties(text, properties); });
  if (edited == text) return false;
  edits.Change(note, was.path(), std::move(edited));
  return true;
}

void GenerateCells(const Table& table, std::string_view path, std::vector<Value>& cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    if (!table.columns[i].generated.empty()) cells[i] = Generate(table, i, LooseRow(path, cells));
  }
}

void Regenerate(const Table& table, const NoteRef& row, NewValues& values) {
  std::vector<Value> cells;
  cells.reserve(values.size());
  for (size_t i = 0; i < values.size(); ++i) cells.push_back(values[i].value_or(Own(row.cell(i))));
  GenerateCells(table, row.path(), cells);
  for (size_t i = 0; i < values.size(); ++i) {
    const Column& column = table.columns[i];
    if (!column.generated.empty() && WouldChange(column, row, i, cells[i])) values[i] = cells[i];
  }
}

void KeepGeneratedInStep(Edits& edits, NoteId note) {
  const NoteRef row = *edits.now().Find(note);
  const Table* table = edits.now().TableOf(row);
  const auto generated = [](const Column& column) { return !column.generated.empty(); };
  if (table == nullptr || std::ranges::none_of(table->columns, generated)) return;

  NewValues values(table->columns.size());
  Regenerate(*table, row, values);
  WriteProperties(edits, note, EditsOf(*table, values));
}

void CompleteIdentities(Edits& edits, NoteId note) {
  const NoteRef row = *edits.now().Find(note);
  const Table* table = edits.now().TableOf(row);
  // A front matter that cannot be written gets its identities once it is mended.
  const Problems problems = row.problems();
  if (table == nullptr || std::ranges::count(problems, "unreadable", &Problem::code) > 0) return;
  NewValues values(table->columns.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const Column& column = table->columns[i];
    if (column.identity != Identity::kUuid && column.identity != Identity::kCreated) continue;
    const bool empty = IsNull(row.cell(i));
    if (empty && HasProblemIn(problems, column)) continue;  // Written by hand, so it is kept.
    if (column.identity == Identity::kUuid) {
      if (empty || (i == table->id_column && BorrowsItsId(edits, *table, row, i))) {
        values[i] = NewUuid();
      } else if (i == table->id_column && HasDerivedId(edits.now(), row)) {
        values[i] = Own(row.cell(i));
      }
    } else if (empty) {
      const auto birth = BirthOf(edits, note);
      values[i] = ValueAt(column, birth ? *birth / kNanosecondsPerMillisecond : Now(),
                          edits.now().schema().config);
    }
  }
  WriteProperties(edits, note, EditsOf(*table, values));
}

void SetCells(Edits& edits, NoteId note, const std::vector<std::optional<Cell>>& values) {
  const NoteRef row = *edits.now().Find(note);
  const Table& table = *edits.now().TableOf(row);
  if (WriteProperties(edits, note, EditsOf(table, ChangedValues(edits.now(), row, values)))) {
    CompleteIdentities(edits, note);
  }
  KeepGeneratedInStep(edits, note);
}

}  // namespace datanotes
