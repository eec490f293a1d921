#include "vtab/table/write.h"

#include <optional>
#include <utility>
#include <vector>

#include "journal/operations/cells.h"
#include "journal/operations/row_write.h"
#include "journal/sqlite/values.h"
#include "vtab/host/given_values.h"
#include "vtab/table/cursor.h"
#include "vtab/table/rowid.h"

namespace datanotes {
namespace {

// One row of a statement, as the operations take it.
class GivenRow {
 public:
  GivenRow(NoteTable& table, Edits& edits, std::span<sqlite3_value*> values)
      : table_(table), edits_(edits), binding_(table.Bind(edits.now())), values_(values) {}

  Operation Insert(sqlite3_int64& rowid) {
    AboutNewRow(*binding_->table, [&] { ReadValues(); });
    RowValues given = Given([&](size_t field) { return !IsNull(cells_[field]); });
    if (sqlite3_value_type(values_[1]) != SQLITE_NULL) GiveRowid(given);
    const NoteId note = InsertRow(edits_, *binding_->table, std::move(given), conflict());
    rowid = RowidOf(edits_.now(), *binding_->table, edits_.now().Find(note).value());
    RequireDerivedId(note);
    CheckReturning(table_, [&](size_t field) {
      const Value stored = AsRead(edits_.now(), note, field);
      return ToText(Borrow(stored)) == ToText(cells_[field]);
    });
    return {"insert_row", "insert into " + binding_->table->name};
  }

  Operation Update(const Snapshot& start) {
    if (const auto row = Target(start)) {
      const NoteId note = row->id();
      AboutNote(row->path(), [&] { ReadValues(); });
      // UPDATE … FROM may not say which values it leaves alone. Those come back as they were read.
      const bool told =
          sqlite3_value_nochange(value(static_cast<size_t>(table_.version_field))) != 0;
      RowValues given = Given([&](size_t field) {
        if (sqlite3_value_nochange(value(field)) != 0) return false;
        return told || Borrow(AsRead(start, note, field)) != cells_[field];
      });
      if (CellOf(values_[0]) != CellOf(values_[1])) GiveRowid(given);
      given.read = &start;
      RequireDerivedId(note);
      UpdateRow(edits_, note, std::move(given), conflict());
    }
    return {"update_row", "update " + binding_->table->name};
  }

  Operation Delete(const Snapshot& start) {
    if (const auto row = Target(start)) DeleteRow(edits_, row->id());
    return {.op = "delete_rows", .summary = "archive", .rows_of = binding_->table->name};
  }

 private:
  sqlite3_value* value(size_t field) const { return values_[field + 2]; }

  void ReadValues() {
    cells_.reserve(table_.fields.size());
    for (size_t i = 0; i < table_.fields.size(); ++i) {
      const size_t column = binding_->columns[i];
      const std::string& name = table_.fields[i].name;
      cells_.push_back(column < binding_->table->columns.size()
                           ? given_.Read(value(i), name, binding_->table->columns[column].type)
                           : given_.Read(value(i), name));
    }
  }

  // The rowid is another name for an INTEGER PRIMARY KEY.
  void GiveRowid(RowValues& given) const {
    const auto column = binding_->table->number_column;
    if (!column) FailFixed("rowid");
    const Cell rowid = CellOf(values_[1]);
    if (given.cells[*column].value_or(rowid) != rowid) {
      Fail(Code::kConstraint, "the rowid of {} is its column '{}'; give only one of them",
           table_.full_name, binding_->table->columns[*column].name);
    }
    given.cells[*column] = rowid;
  }

  // Where the notes hold no id, a write may only repeat the one that the row has.
  void RequireDerivedId(NoteId note) const {
    if (!derived_id_ || *derived_id_ == edits_.now().Find(note)->cell(binding_->table->id_cell()))
      return;
    Fail(Code::kConstraint,
         "the id of a row of {} comes from its first path, and cannot be set; leave it out",
         table_.full_name);
  }

  OnConflict conflict() const {
    const bool replace = sqlite3_vtab_on_conflict(table_.session->connection()) == SQLITE_REPLACE;
    return replace ? OnConflict::kReplace : OnConflict::kRefuse;
  }

  [[noreturn]] void FailFixed(std::string_view column) const {
    Fail(Code::kConstraint, "the {} of {} cannot be written; write the table's own columns", column,
         table_.full_name);
  }

  // Nullopt if an earlier row of the statement has replaced it.
  std::optional<NoteRef> Target(const Snapshot& start) const {
    const int64_t rowid = sqlite3_value_int64(values_[0]);
    if (IsPastRowid(*binding_->table, rowid)) {
      Fail(Code::kConstraint,
           "the past cannot be written. To bring old values back, use restore_table, or UPDATE {0} "
           "SET … FROM {0}(5) old WHERE old.id = {0}.id",
           binding_->table->name);
    }
    // SQLite took all the rowids first, and earlier rows may have changed their keys since.
    const auto read = RowWithRowid(start, *binding_->table, rowid);
    const auto note = read ? edits_.now().Find(read->id()) : std::nullopt;
    return note && note->table() == binding_->id ? note : std::nullopt;
  }

  Value AsRead(const Snapshot& start, NoteId note, size_t field) const {
    const Field::Role role = table_.fields[field].role;
    return role == Field::Role::kVersion || role == Field::Role::kTimestamp
               ? ReadPresentTime(table_, *binding_, start, role)
               : ReadField(table_, *binding_, start, start.Find(note).value(), field);
  }

  template <typename IsGiven>
  RowValues Given(const IsGiven& is_given) {
    RowValues given;
    given.cells.resize(binding_->table->columns.size());
    for (size_t i = 0; i < table_.fields.size(); ++i) {
      if (!is_given(i)) continue;
      const Field& field = table_.fields[i];
      if (field.is_cell) {
        const size_t cell = table_.ColumnOf(*binding_, i);
        (cell < given.cells.size() ? given.cells[cell] : derived_id_) = cells_[i];
      } else if (field.role == Field::Role::kPath) {
        given.path = cells_[i];
      } else if (field.role == Field::Role::kBody) {
        given.body = cells_[i];
      } else {
        FailFixed(field.name);
      }
    }
    return given;
  }

  NoteTable& table_;
  Edits& edits_;
  std::shared_ptr<const Binding> binding_;
  std::span<sqlite3_value*> values_;
  GivenValues given_;
  std::vector<Cell> cells_;  // For each field.
  std::optional<Cell> derived_id_;
};

}  // namespace

void WriteNoteRow(NoteTable& table, std::span<sqlite3_value*> values, sqlite3_int64& rowid) {
  using enum RowChange;
  const auto change = values.size() == 1                             ? kDelete
                      : sqlite3_value_type(values[0]) == SQLITE_NULL ? kInsert
                                                                     : kUpdate;
  table.session->transaction().WriteRow(change, [&](Edits& edits, const Snapshot& start) {
    GivenRow write(table, edits, values);
    if (change == kDelete) return write.Delete(start);
    return change == kInsert ? write.Insert(rowid) : write.Update(start);
  });
}

}  // namespace datanotes
