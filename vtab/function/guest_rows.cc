#include "vtab/function/guest_rows.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "vtab/host/guest.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

class SharedRows final : public Rows {
 public:
  // `table`, if any, is the one that the call is about, and belongs to `snapshot`.
  SharedRows(std::unique_ptr<Rows> rows, const TableFunction& function, Grant grant,
             std::optional<Snapshot> snapshot, const Table* table)
      : rows_(std::move(rows)),
        columns_(function.columns),
        grant_(std::move(grant)),
        snapshot_(std::move(snapshot)),
        table_(table) {}

  bool Next() override { return rows_->Next(); }
  std::optional<int64_t> rowid() override { return rows_->rowid(); }

  Value Get(size_t column) override {
    if (!grant_.Has(columns_.at(column).share)) RefuseGuest("that column");
    Value value = rows_->Get(column);
    if (!columns_[column].front_matter || IsNull(value)) return value;
    Ensure(table_ != nullptr);
    return DeclaredProperties(*table_, ToText(Borrow(value)));
  }

  // A name that the table lacks means one of the function's own, after any underscores.
  Value GetNamed(const std::string& name) override {
    if (Declares(name)) return rows_->GetNamed(name);
    for (std::string_view rest = name;; rest.remove_prefix(1)) {
      const auto ours = std::ranges::find(columns_, rest, &FunctionColumn::name);
      if (ours != columns_.end()) return Get(static_cast<size_t>(ours - columns_.begin()));
      if (!rest.starts_with('_')) RefuseGuest("a column of another table");
    }
  }

 private:
  bool Declares(const std::string& name) const {
    return table_ != nullptr && table_->FindColumn(name);
  }

  std::unique_ptr<Rows> rows_;
  const std::vector<FunctionColumn>& columns_;
  Grant grant_;
  std::optional<Snapshot> snapshot_;
  const Table* table_;
};

bool TakesTable(const Declaration& declaration) {
  return std::ranges::count(declaration.required, "table") != 0 ||
         std::ranges::count(declaration.optional, "table") != 0;
}

}  // namespace

std::unique_ptr<Rows> GuestRows(Session& session, const TableFunction& function,
                                const Arguments& arguments, const Lookups& lookups) {
  std::optional<Snapshot> snapshot;
  const Table* table = nullptr;
  if (TakesTable(function.declaration)) {
    snapshot = session.database().Read();
    table = snapshot->schema().FindTable(ToText(arguments.Get("table")));
    if (table == nullptr || !session.grant().HasTable(table->full_name)) {
      RefuseGuest("a call that names no published table");
    }
  }
  return std::make_unique<SharedRows>(function.rows(session, arguments, lookups), function,
                                      session.grant(), std::move(snapshot), table);
}

}  // namespace datanotes
