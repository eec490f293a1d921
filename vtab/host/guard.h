#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/progress.h"
#include "journal/sqlite/api.h"

// The one boundary between our exceptions and SQLite's result codes.
namespace datanotes {

// A failure of SQL that we ran on the host's connection. It is already in SQLite's terms.
class HostError : public std::runtime_error {
 public:
  HostError(int result, const std::string& message)
      : std::runtime_error(message), result_(result) {}
  int result() const { return result_; }

 private:
  int result_;
};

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
