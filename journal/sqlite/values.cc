#include "journal/sqlite/values.h"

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
  // In place, since newer releases of SQLite crash on a copy, which has no connection to lock.
  sqlite3_value_numeric_type(value);
  return CellOf(value);
}

}  // namespace datanotes
