#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "vtab/function/layout.h"
#include "vtab/time_guard/time_guard.h"

namespace datanotes {

// A function with `table_columns` declares each name once for all tables, so SQLite may compare a
// column otherwise than the table that was asked for does. Each cursor has one of these.
class TypeCheck {
 public:
  explicit TypeCheck(const FunctionTable& function) : function_(function) {}

  // Throws, showing the form to use, if the running statement does anything with `value` that the
  // table would do differently. `table` is the function's argument.
  void Require(const Value& table, size_t column, const Value& value);

 private:
  struct OwnType {
    std::string type;  // As DeclareType gives it.
    std::string form;  // SQL for the value under that type.
  };

  OwnType FindOwnType(const std::string& name) const;

  const FunctionTable& function_;
  Value table_;
  std::map<size_t, OwnType> own_;
  std::map<size_t, ColumnUses> uses_;
};

}  // namespace datanotes
