#pragma once

#include <cstring>
#include <string_view>

#include "journal/sqlite/api.h"
#include "vault/note/value.h"

// Between SQLite's values and ours.
namespace datanotes {

// Borrows the value's text. A BLOB becomes the text of its bytes, so take what is to be written or
// acted on from GivenValues instead.
Cell CellOf(sqlite3_value* value);

// With SQLITE_STATIC, the text must outlive the statement.
inline void SetResult(sqlite3_context* context, const Cell& cell,
                      sqlite3_destructor_type lifetime = SQLITE_TRANSIENT) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    // Only without a length does SQLite trust the NUL, and spare itself a copy for each function.
    if (lifetime == SQLITE_STATIC && std::strlen(text->data()) == text->size()) {
      sqlite3_result_text(context, text->data(), -1, lifetime);
    } else {
      sqlite3_result_text64(context, text->empty() ? "" : text->data(), text->size(), lifetime,
                            SQLITE_UTF8);
    }
  } else if (const auto* integer = std::get_if<int64_t>(&cell)) {
    sqlite3_result_int64(context, *integer);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    sqlite3_result_double(context, *real);
  }
}

// The value as a comparison with a numeric column sees it: text that spells a number is that
// number. It converts the value, so give it only xFilter's operands, which are copies.
Cell NumericCellOf(sqlite3_value* value);

}  // namespace datanotes
