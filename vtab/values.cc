#include "vtab/values.h"

#include <memory>
#include <new>

namespace datanotes {

Cell CellOf(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return int64_t{sqlite3_value_int64(value)};
    case SQLITE_FLOAT:
      return sqlite3_value_double(value);
    default:
      const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
      return std::string_view(text != nullptr ? text : "",
                              static_cast<size_t>(sqlite3_value_bytes(value)));
  }
}

Cell NumericCellOf(sqlite3_value* value) {
  if (sqlite3_value_type(value) != SQLITE_TEXT) return CellOf(value);
  // The conversion is in place, and the statement may use this value again.
  const std::unique_ptr<sqlite3_value, void (*)(sqlite3_value*)> copy(sqlite3_value_dup(value),
                                                                      sqlite3_value_free);
  if (!copy) throw std::bad_alloc();
  return CellOf(sqlite3_value_numeric_type(copy.get()) == SQLITE_TEXT ? value : copy.get());
}

}  // namespace datanotes
