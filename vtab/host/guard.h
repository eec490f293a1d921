#pragma once

#include <concepts>
#include <string_view>

#include "base/error.h"
#include "base/progress.h"
#include "journal/sqlite/sql.h"

// The one boundary between our exceptions and SQLite's result codes.
namespace datanotes {

// Call it in a catch block. Gives the result code of the exception, and replaces `message`, which
// SQLite frees, with its words. `subject` is the function that failed, if any.
int ReportException(char*& message, std::string_view subject = {}) noexcept;

// Runs `body`; no exception may unwind through SQLite's C frames. `message` is a table's zErrMsg,
// or the last argument of xConnect.
template <std::invocable Body>
int Guard(char*& message, const Body& body, std::string_view subject = {}) noexcept {
  try {
    body();
    return SQLITE_OK;
  } catch (...) {
    return ReportException(message, subject);
  }
}

}  // namespace datanotes
