#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "journal/items/item_scanner.h"
#include "journal/sqlite/values.h"
#include "vtab/function/item_planner.h"
#include "vtab/scan/read_ahead.h"

namespace datanotes {

// The rows of a list of items, for each xFilter of one cursor. It reads the state that the
// connection read at its first.
class ItemRows final : public Rows {
 public:
  explicit ItemRows(const FunctionTable& table) : table_(table) {}

  // `operands` are those of the plan's terms.
  void Filter(const char* plan, const std::vector<Value>& arguments, sqlite3_value** operands);

  bool Next() override { return ++at_ < rows_.size(); }
  Value Get(size_t column) override;
  std::optional<int64_t> rowid() override { return view_->Rowid(rows_[at_]); }

  // Gives a cell that lies in the columns, which is most of a scan's work; false for the rest.
  bool QuickColumn(sqlite3_context* context, size_t column) {
    if (column >= quick_columns_) return false;
    if (column == sought_column_) {
      SetResult(context, std::string_view(sought_text_));
    } else if (ahead_.Serves(at_)) {
      ahead_.Give(
          context, column,
          at_, [&]() -> auto& { return view_->layers().front().block->column(column); });
    } else {
      const ItemView::Position row = rows_[at_];
      SetResult(context, view_->cell(row, column),
                whole_ && row == ItemView::RowOf(row) ? SQLITE_STATIC : SQLITE_TRANSIENT);
    }
    return true;
  }

 private:
  using Holds = ItemColumn::Holds;

  const Extractor& extractor() const { return ExtractorOf(plan_.kind); }
  void Adopt(const char* plan);
  const ColumnTest* LookupOf(Holds holds) const;
  std::vector<NoteRef> FilesOf(const ColumnTest& lookup) const;
  void ChooseView();

  const FunctionTable& table_;
  const char* plan_text_ = nullptr;
  ItemPlan plan_;
  std::vector<ColumnKey> order_;
  size_t quick_columns_ = 0;
  ColumnTests tests_;

  std::vector<Value> arguments_;
  std::optional<Snapshot> snapshot_;
  std::shared_ptr<const ItemView> view_;
  bool whole_ = false;  // The view is of all files, and its first layer outlives the statement.

  ItemScanner scanner_;
  std::span<const ItemView::Position> rows_;
  size_t at_ = 0;
  ReadAhead ahead_;
  // A column in which every row has the text that was asked for. SQLite reads it, to test it again.
  size_t sought_column_ = SIZE_MAX;
  std::string sought_text_;

  // The last that an excerpt was taken from.
  std::optional<NoteId> text_of_;
  std::string text_;
};

}  // namespace datanotes
