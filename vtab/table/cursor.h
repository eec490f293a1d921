#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "journal/snapshot/row_order.h"
#include "journal/snapshot/scan.h"
#include "journal/sqlite/values.h"
#include "vtab/scan/read_ahead.h"
#include "vtab/table/conditions.h"
#include "vtab/table/planner.h"
#include "vtab/table/time_walk.h"

namespace datanotes {

// A field of a note that is no point in time, as its table gives it.
Value ReadField(const NoteTable& table, const Binding& binding, const Snapshot& snapshot,
                const NoteRef& note, size_t field);

// The present's `version` or `timestamp`: the latest version's, or NULL without history.
Value ReadPresentTime(NoteTable& table, const Binding& binding, const Snapshot& snapshot,
                      Field::Role role);

// One scan of a table, in the state that the connection read as it opened.
class NoteCursor : public sqlite3_vtab_cursor {
 public:
  explicit NoteCursor(NoteTable& table);

  void Filter(const char* plan, sqlite3_value** operands);
  bool Eof() const { return at_ >= count_; }
  // Moves on, and says whether that is all; otherwise Continue must follow.
  bool Step() { return ++at_ < count_ || (!travels_ && !has_rest_); }
  void Continue();
  int64_t Rowid();

  // Gives a cell that lies in the columns, which is most of a scan's work; false for the rest.
  bool QuickColumn(sqlite3_context* context, size_t field) {
    const size_t column = binding_->columns[field];
    if (column == Binding::kNoColumn || positions_ == nullptr) return false;
    if (ahead_.Serves(at_)) {
      ahead_.Give(
          context, column, at_, [&]() -> auto& { return view_->SegmentColumn(column); });
      return true;
    }
    const TableRows::Position position = positions_[at_];
    SetResult(context, view_->cell(position, column),
              (position & TableRows::kRecordBit) == 0 ? SQLITE_STATIC : SQLITE_TRANSIENT);
    return true;
  }
  void Column(sqlite3_context* context, size_t field);

 private:
  NoteRef note() const {
    return positions_ != nullptr ? view_->note(positions_[at_]) : found_[at_];
  }
  void Adopt(const char* plan);
  bool WorthLookingUp(const ColumnTest& keyed) const;
  // False if too many rows have one of the values.
  bool LookUp(const ColumnTest& keyed);
  // Whether a view would cost more than seeking so many rows.
  bool WorthSeeking(size_t rows) const;
  // These three are false if they have not found the rows.
  bool ShowMatches(size_t limit);
  bool ShowFirst();
  bool ShowByBody(std::string_view body);
  void ShowAll();
  // Seeks on, or makes the view, once a row past those found is looked at.
  void Reach();
  void ShowFound();
  void NextVersion();
  void ScanPresent();
  void Scan();
  void Sort(std::span<const TableRows::Position> rows);

  NoteTable& table_;
  ReadHold hold_;
  Snapshot snapshot_;
  std::shared_ptr<const Binding> binding_;

  const char* plan_text_ = nullptr;
  ScanPlan plan_;
  std::vector<SortKey> order_;
  bool travels_ = false;
  size_t filters_ = 0;
  Conditions conditions_;
  TimeWalk walk_;
  std::array<std::optional<Value>, 2> present_time_;

  // The rows are positions in a view or, if those are null, notes that were looked up.
  std::shared_ptr<const TableRows> view_;
  int64_t view_version_ = -1;
  Scanner scanner_;
  std::vector<TableRows::Position> sorted_;
  const TableRows::Position* positions_ = nullptr;
  ReadAhead ahead_;
  std::optional<bool> rowids_follow_keys_;
  std::vector<NoteRef> found_;
  bool has_rest_ = false;  // They are only the first in order, and a scan must give the others.
  size_t at_ = 0;
  size_t count_ = 0;
};

}  // namespace datanotes
