#include "vtab/function/function.h"

#include <utility>

#include "base/error.h"

namespace datanotes {
namespace {

class KnownRows final : public Rows {
 public:
  explicit KnownRows(std::vector<std::vector<Value>> rows) : rows_(std::move(rows)) {}
  bool Next() override { return ++taken_ <= rows_.size(); }
  Value Get(size_t column) override { return rows_[taken_ - 1].at(column); }

 private:
  std::vector<std::vector<Value>> rows_;
  size_t taken_ = 0;
};

}  // namespace

Value Rows::GetNamed(const std::string& name) { Fail(Code::kInvalid, "no such column: {}", name); }

std::unique_ptr<Rows> ListRows(std::vector<std::vector<Value>> rows) {
  return std::make_unique<KnownRows>(std::move(rows));
}

}  // namespace datanotes
