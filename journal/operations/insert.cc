
#include <fmt/core.h>

#include <string>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "journal/operations/cells.h"
#include "journal/operations/keep_links.h"
#include "journal/operations/matching.h"
#include "journal/operations/move.h"
#include "journal/operations/placement.h"
#include "journal/operations/row_write.h"
#include "journal/operations/titled_links.h"
#include "journal/rules/check.h"
#include "journal/snapshot/row_numbers.h"
#include "vault/schema/pattern.h"

namespace datanotes {
namespace {

// A row that is not a note yet.
class NewRow {
 public:
  NewRow(const Edits& edits, const Table& table, const RowValues& values)
      : schema_(edits.now().schema()),
        table_(table),
        given_(table.columns.size()),
        cells_(given_.size()) {
    for (size_t i = 0; i < cells_.size(); ++i) {
      const Column& column = table.columns[i];
      if (const auto& cell = values.cells[i]) {
        given_[i] =
            InTimeZone(column, Converted(column, ValueFromSql(column.type, *cell)), schema_.config);
      }
      cells_[i] = IsNull(given_[i]) ? DefaultOf(table, column, schema_.config) : given_[i];
      if (i == table.number_column && IsNull(given_[i])) {
        cells_[i] = NextNumber(edits.now(), table, edits.retired_numbers());
      }
      if (column.identity == Identity::kFilename && !IsNull(given_[i])) {
        name_ = NameFromValue(Borrow(given_[i]));
        cells_[i] = name_;
      }
    }
    if (values.path && !ToText(*values.path).empty())
      path_ = GivenNotePath(*values.path, table.folder + '/');
    GenerateCells(table, path_, cells_);
  }

  LooseRow row() const { return {path_, cells_}; }
  const std::string& path() const { return path_; }

  // The rows that it may replace. A name counts as it was given, since many make one file name.
  std::vector<NoteRef> RivalsIn(const Snapshot& snapshot) const {
    std::vector<Value> keys = cells_;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (table_.columns[i].identity == Identity::kFilename) keys[i] = given_[i];
    }
    return Rivals(snapshot, table_, LooseRow(path_, keys));
  }

  // What was given, as an update. A blank clears its field, unless that is ours to fill.
  RowValues AsUpdate(const RowValues& values) const {
    RowValues update{.cells = values.cells, .body = values.body};
    for (size_t i = 0; i < given_.size(); ++i) {
      const Column& column = table_.columns[i];
      const bool ours = column.identity != Identity::kNone || !column.generated.empty() ||
                        i == table_.number_column;
      if (ours && IsNull(given_[i])) update.cells[i].reset();
    }
    if (!path_.empty()) update.path = std::string_view(path_);
    return update;
  }

  // Settles the path, and the cells that depend on it.
  void Place(const Snapshot& snapshot) {
    RequireFreeName(snapshot);
    if (path_.empty()) {
      path_ =
          FreeNotePath(snapshot, name_.empty() ? PatternStem(table_, row())
                                               : JoinPath(PartitionFolder(table_, row()), name_));
    } else if (!name_.empty() && name_ != NoteNameOf(path_)) {
      Fail(Code::kConstraint, "the row's name '{}' is not that of its path; give only one of them",
           name_);
    }
    RequireRowPath(schema_, table_, path_);
    for (size_t i = 0; i < cells_.size(); ++i) {
      if (table_.columns[i].identity == Identity::kFilename)
        cells_[i] = std::string(NoteNameOf(path_));
    }
    GenerateCells(table_, path_, cells_);
    for (size_t i = 0; i < cells_.size(); ++i) {
      const Column& column = table_.columns[i];
      if (IsNull(given_[i])) continue;
      if (column.identity == Identity::kCreated ||
          (!column.generated.empty() && given_[i] != cells_[i])) {
        RefuseComputed(column);
      }
    }
  }

  std::string Text(const std::optional<Cell>& body) const {
    std::string prose = "\n";
    if (body && !IsNull(*body)) {
      prose = ToText(*body);
    } else if (table_.row_template) {
      prose = FillTemplate(table_, *table_.row_template, row());
    }
    const std::vector<PropertyEdit> properties = Properties();
    return WithWhatMatches(
        table_, properties.empty() ? ReplaceBody("", prose) : NewNote(properties, prose));
  }

 private:
  // A unique name that is taken must not slip by as a "-2".
  void RequireFreeName(const Snapshot& snapshot) const {
    for (size_t i = 0; i < cells_.size() && !name_.empty(); ++i) {
      const Column& column = table_.columns[i];
      if (column.identity != Identity::kFilename || !column.unique) continue;
      const auto holders = snapshot.Holding(table_, i, Borrow(cells_[i]));
      if (holders.empty()) continue;
      throw Error(Code::kConstraint,
                  RepeatedValue(column, Borrow(cells_[i]), holders.front()).message);
    }
  }

  // `table`, the fields, the dense columns, the sparse ones that were given, then those we compute.
  std::vector<PropertyEdit> Properties() const {
    std::vector<PropertyEdit> properties;
    if (!table_.adopted || NeedsClaim(schema_, table_, path_))
      properties.push_back(ClaimEdit(table_));
    for (const auto& field : table_.fields.items()) {
      if (!table_.FindColumn(field.key()) && !SameName(field.key(), "table")) {
        properties.push_back({field.key(), std::optional<Json>(std::in_place, field.value())});
      }
    }
    const auto turn = [](const Column& column) {
      if (column.dense) return 0;
      return column.identity == Identity::kNone && column.generated.empty() ? 1 : 2;
    };
    for (const int now : {0, 1, 2}) {
      for (size_t i = 0; i < cells_.size(); ++i) {
        const Column& column = table_.columns[i];
        if (turn(column) != now || (IsNull(cells_[i]) && !column.dense)) continue;
        if (table_.folder_chosen && column.identity == Identity::kFilename) continue;
        properties.push_back(EditOf(column, Borrow(cells_[i])));
      }
    }
    return properties;
  }

  const Schema& schema_;
  const Table& table_;
  std::vector<Value> given_;  // NULL for what was not.
  std::vector<Value> cells_;
  std::string name_;  // Given for an `identity: filename` column.
  std::string path_;
};

NoteId Upsert(Edits& edits, const std::vector<NoteRef>& rivals, const RowValues& values) {
  const NoteRef& row = rivals.front();
  if (rivals.size() > 1) {
    RefuseNote(row.path(), fmt::format("both it and '{}' hold a unique value of the new row, so it "
                                       "is not clear which to replace; use UPDATE",
                                       rivals[1].path()));
  }
  RowWrite write = ConvertUpdate(edits.now(), row, values);
  write.may_set_id = true;
  write.keeps_matching = true;
  WriteRow(edits, row.id(), std::move(write), OnConflict::kRefuse);
  return row.id();
}

}  // namespace

NoteId InsertRow(Edits& edits, const Table& table, RowValues values, OnConflict conflict) {
  RequireWritableTable(table);
  const Snapshot before = edits.now();
  const TitledLinks links =
      AboutNewRow(table, [&] { return TitledLinks(edits, table, values.cells); });
  links.PutInto(values.cells);
  NewRow row = AboutNewRow(table, [&] { return NewRow(edits, table, values); });
  if (conflict == OnConflict::kReplace) {
    const std::vector<NoteRef> rivals = row.RivalsIn(before);
    if (!rivals.empty()) return Upsert(edits, rivals, row.AsUpdate(values));
  }
  AboutNewRow(table, [&] { row.Place(before); });
  if (conflict != OnConflict::kReplace) CheckEmptyTexts(before, table, row.row(), values.cells);
  const NoteId note =
      edits.Create(row.path(), AboutNote(row.path(), [&] { return row.Text(values.body); }));
  if (table.selects()) KeepGeneratedInStep(edits, note);
  links.KeepTargets(note);
  PreventCapture(edits, before, note);
  RequireStillRow(edits.now(), note, table);
  AdmitRow(edits, before, note);
  return note;
}

}  // namespace datanotes
