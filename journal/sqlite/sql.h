#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "journal/sqlite/api.h"
#include "platform/await.h"
#include "vault/note/value.h"

// Running SQL, on the host's connection or on one of our own. Failures throw SqlError.
namespace datanotes {

// A failure in SQLite's own terms.
class SqlError : public std::runtime_error {
 public:
  SqlError(int result, const std::string& message) : std::runtime_error(message), result_(result) {}
  int result() const { return result_; }

 private:
  int result_;
};

// Binds as a BLOB, where a string binds as TEXT. It is not copied, so it must last until the
// statement has run.
struct Blob {
  std::string_view bytes;
};

// A prepared statement. It must not outlive its connection.
class PreparedSql {
 public:
  // Takes over `statement`.
  explicit PreparedSql(sqlite3_stmt* statement = nullptr) : statement_(statement) {}
  // The first statement of `sql`. `flags` are as for sqlite3_prepare_v3.
  PreparedSql(sqlite3* connection, const std::string& sql, unsigned flags = 0);

  sqlite3_stmt* get() const { return statement_.get(); }

  // Each is an integer, a bool, an enum, a string, a Blob, or an optional of one of these.
  template <typename... Parameters>
  void BindAll(const Parameters&... parameters) {
    [[maybe_unused]] int place = 0;
    (Bind(++place, parameters), ...);
  }
  // Places count from 1. The cell's text is not copied, so it must last until the statement has
  // run.
  void BindCell(int place, const Cell& cell);

  // Moves to the first row, or the next. False at the end.
  bool Step();
  // Runs a statement that gives no rows. Even if that fails, it is ready to run again.
  void Run();
  void Reset() { sqlite3_reset(get()); }

  // Columns count from 0. NULL reads as 0 or "".
  int64_t Integer(int column) const { return sqlite3_column_int64(get(), column); }
  std::optional<int64_t> OptionalInteger(int column) const;
  std::string Text(int column) const;  // The bytes of a TEXT or a BLOB.

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };

  template <typename T>
  requires std::is_integral_v<T> || std::is_enum_v<T>
  void Bind(int place, T value) {
    Check(sqlite3_bind_int64(get(), place, static_cast<int64_t>(value)));
  }
  template <typename T>
  void Bind(int place, const std::optional<T>& value) {
    value ? Bind(place, *value) : Check(sqlite3_bind_null(get(), place));
  }
  void Bind(int place, std::string_view text, sqlite3_destructor_type lifetime = SQLITE_TRANSIENT);
  void Bind(int place, Blob blob);
  void Check(int result) const;

  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
};

// Throws the connection's last failure, unless `result` is SQLITE_OK.
void CheckSql(sqlite3* connection, int result);
// Any number of statements.
void RunSql(sqlite3* connection, const std::string& sql);
// Each row's columns as text; NULL is "".
std::vector<std::vector<std::string>> QuerySql(sqlite3* connection, const std::string& sql);

// Repeats `call` while it fails for another connection's lock, until `timeout` has passed. Unlike
// SQLite's own wait, this heeds interrupts.
template <std::invocable Call>
void RetryWhileBusy(std::chrono::milliseconds timeout, const Call& call) {
  std::exception_ptr busy;
  const auto attempt = [&] {
    try {
      call();
      return true;
    } catch (const SqlError& error) {
      if (error.result() != SQLITE_BUSY) throw;
      busy = std::current_exception();
      return false;
    }
  };
  if (!Await(timeout, attempt)) std::rethrow_exception(busy);
}

std::string QuoteName(std::string_view name);
std::string QuoteText(std::string_view text);
// The reverse of either; anything else stays as it is.
std::string UnquoteText(std::string_view quoted);

}  // namespace datanotes
