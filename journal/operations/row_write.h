#pragma once

#include <optional>
#include <string>
#include <vector>

#include "journal/draft/edits.h"
#include "journal/operations/cells.h"
#include "journal/operations/placement.h"

// Writes to one row or note, and the steps that they share.
namespace datanotes {

// What SQL gave, not yet converted. Nullopt leaves a value alone, as NULL also does on insert.
struct RowValues {
  std::vector<std::optional<Cell>> cells;  // One for each column.
  std::optional<Cell> path;
  std::optional<Cell> body;
  // The state from which SQL computed them, if earlier rows of the statement may have changed it.
  const Snapshot* read = nullptr;
};

enum class OnConflict : bool { kRefuse, kReplace };

// A write to one row, converted. Each value that it has counts as touched.
struct RowWrite {
  NewValues values;
  std::vector<PropertyEdit> other_properties;
  std::optional<std::string> path;
  std::optional<std::string> body;
  std::optional<std::string> text;  // The whole note, if it has been given all the above already.
  const Snapshot* read = nullptr;   // As in RowValues.
  bool may_set_id = false;
  // The row gains what its table selects by. Otherwise it may stop matching, and leave.
  bool keeps_matching = false;
};

// Adds a row with its defaults, identities and file name, and gives its note. With kReplace, a row
// that has one of the unique values is updated instead.
NoteId InsertRow(Edits& edits, const Table& table, RowValues values, OnConflict conflict);

// With kReplace, another row that has one of the new unique values is deleted.
void UpdateRow(Edits& edits, NoteId note, RowValues values, OnConflict conflict);

// Moves the note, unchanged, into its table's archive.
void DeleteRow(Edits& edits, NoteId note);

// What SQL gave for a note, row or not. Nullopt leaves a part alone.
struct NoteValues {
  std::optional<Cell> properties;  // The whole front matter, as JSON.
  std::optional<Cell> path;
  std::optional<Cell> body;
  const Snapshot* read = nullptr;  // As in RowValues.
};

// Touches only the entries that differ. A note that is or becomes a row obeys its table's rules.
void UpdateNote(Edits& edits, NoteId note, const NoteValues& values);

// Makes a note at `path` from `text`, whose properties and body give way to those of `values`. If
// it is a row, it gains its defaults and obeys its table's rules.
NoteId InsertNote(Edits& edits, const std::string& path, std::string text,
                  const NoteValues& values);

// A row goes to its archive, and any other note to the trash.
void DeleteNote(Edits& edits, NoteId note);

// Gives any note a whole new text, with all that would follow from an UPDATE of the same values.
void RewriteNote(Edits& edits, NoteId note, std::string text);

// What of `values` would change the note. One that is no row has no cells.
RowWrite ConvertUpdate(const Snapshot& snapshot, const NoteRef& row, const RowValues& values);

// The text of any note, with what the write itself sets.
std::string EditedText(const Snapshot& snapshot, const NoteRef& note, const RowWrite& write,
                       const std::string& text);

// Applies the write with all that follows from it, and vouches for it. No change, no edit.
void WriteRow(Edits& edits, NoteId note, RowWrite write, OnConflict conflict);

// Refuses a path to which `row` may not go, and gives it the `table:` key if it needs one there.
void ClaimForPath(Edits& edits, const Table& table, const NoteRef& row, const std::string& path);

// Mirrors the links of a note that has just become a row, and vouches for all of it.
void AdmitRow(Edits& edits, const Snapshot& before, NoteId note);

// Completes and admits a note that has been written as a plain one, if it is a row now.
void AdmitIfRow(Edits& edits, const Snapshot& before, NoteId note);

// The other rows that hold one of the unique values of `row`, or its path. Refuses if one of
// them does so only once both are folded, since it is another row and must not be replaced. Of a
// row that `was` there before, only the values that it has gained count.
std::vector<NoteRef> Rivals(const Snapshot& snapshot, const Table& table, const Row& row,
                            const NoteRef* was = nullptr);

// Refuses a text that, once written, cannot be read as a row of `table`.
void RequireStillRow(const Snapshot& snapshot, NoteId note, const Table& table);

// Refuses a value that was given for a column that only we may set.
[[noreturn]] void RefuseComputed(const Column& column);

}  // namespace datanotes
