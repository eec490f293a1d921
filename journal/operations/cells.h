#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "journal/draft/edits.h"
#include "vault/note/dates.h"
#include "vault/note/edit.h"

// A row's values, on their way from SQL into its front matter.
namespace datanotes {

// A canonical value for some of a table's columns.
using NewValues = std::vector<std::optional<Value>>;

// Runs `work`, and puts the path before a refusal that does not name its note.
template <typename Work>
auto AboutNote(std::string_view path, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() != Code::kConstraint) throw;
    RefuseNote(path, error.what());
  }
}

// As AboutNote, for a row that may have no path yet.
template <typename Work>
auto AboutNewRow(const Table& table, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() != Code::kConstraint) throw;
    Fail(Code::kConstraint, "a new row of {}: {}", table.sql_name, error.what());
  }
}

// Refuses a table that declares what we do not enforce.
void RequireWritableTable(const Table& table);

// The note's text. Refuses one that cannot be read, since a write would lose what it holds.
std::string WritableText(const Snapshot& snapshot, const NoteRef& note);

// Refuses a value that is not of its column's type.
Value Converted(const Column& column, Conversion conversion);

// A text that is given as '' is kept as NULL, which would slip past a CHECK such as title != ''. So
// this refuses `row` unless it also passes its SQL CHECKs with those of `given` in place.
void CheckEmptyTexts(const Snapshot& snapshot, const Table& table, const Row& row,
                     const std::vector<std::optional<Cell>>& given);

// The value as we write it: each datetime that has no offset gains that of the database's zone.
Value InTimeZone(const Column& column, Value value, const Config& config);

// What a new row holds in a column for which it was given nothing.
Value DefaultOf(const Table& table, const Column& column, const Config& config);

// Whether giving the row this value would change it. NULL changes a value that cannot be read.
bool WouldChange(const Column& column, const NoteRef& row, size_t index, const Value& value);

// Those of `cells` that would change the row, as we write them. A value that cannot be read is
// removed only by '', since a program saves back the NULL that it loaded.
NewValues ChangedValues(const Snapshot& snapshot, const NoteRef& row,
                        const std::vector<std::optional<Cell>>& cells);

// The edit that gives a note this value. NULL removes the entry, or makes a dense one null.
PropertyEdit EditOf(const Column& column, const Cell& value);
std::vector<PropertyEdit> EditsOf(const Table& table, const NewValues& values);

// The `table:` key of the table's rows.
PropertyEdit ClaimEdit(const Table& table);

// Applies the edits where the note lies. False if its text stays as it is.
bool WriteProperties(Edits& edits, NoteId note, std::span<const PropertyEdit> properties);

// Sets each generated cell of `cells`, in order.
void GenerateCells(const Table& table, std::string_view path, std::vector<Value>& cells);

// Adds each generated value that `values` leaves out of step.
void Regenerate(const Table& table, const NoteRef& row, NewValues& values);

// Recomputes the generated columns of a row. Does nothing to any other note.
void KeepGeneratedInStep(Edits& edits, NoteId note);

// Gives the note of a row that is being written its time of creation and an id of its own, if it
// lacks them. A derived id is written as it is.
void CompleteIdentities(Edits& edits, NoteId note);

// Sets each of `values` that is given and leaves the file's name alone. Keeps generated columns in
// step, and gives a row without an id of its own one.
void SetCells(Edits& edits, NoteId note, const std::vector<std::optional<Cell>>& values);

}  // namespace datanotes
