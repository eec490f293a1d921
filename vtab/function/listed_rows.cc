#include "vtab/function/listed_rows.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace datanotes {
namespace {

class RowsByValue final : public Rows {
 public:
  RowsByValue(size_t column, std::vector<Value> values,
              std::function<std::unique_ptr<Rows>(const Value&)> look_up)
      : column_(column), values_(std::move(values)), look_up_(std::move(look_up)) {}

  bool Next() override {
    for (; at_ < values_.size(); ++at_) {
      if (!rows_) rows_ = look_up_(values_[at_]);
      while (rows_->Next()) {
        if (rows_->Get(column_) == values_[at_]) return true;
      }
      rows_.reset();
    }
    return false;
  }
  Value Get(size_t column) override { return rows_->Get(column); }
  Value GetNamed(const std::string& name) override { return rows_->GetNamed(name); }
  std::optional<int64_t> rowid() override { return rows_->rowid(); }

 private:
  size_t column_;
  std::vector<Value> values_;
  std::function<std::unique_ptr<Rows>(const Value&)> look_up_;
  size_t at_ = 0;
  std::unique_ptr<Rows> rows_;
};

}  // namespace

std::unique_ptr<Rows> RowsWithListed(size_t column, std::vector<Value> values,
                                     std::function<std::unique_ptr<Rows>(const Value&)> look_up) {
  return std::make_unique<RowsByValue>(column, std::move(values), std::move(look_up));
}

}  // namespace datanotes
