#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "journal/store/store.h"
#include "platform/fork.h"

struct sqlite3_stmt;

// SQL on a store, for the files of this folder.
namespace datanotes {

// Binds as a BLOB, where a string binds as TEXT.
struct Blob {
  std::string_view bytes;
};

// The store spells "none" as NULL where our records spell it 0 or "".
inline std::optional<int64_t> OrNull(int64_t id) {
  return id != 0 ? std::optional(id) : std::nullopt;
}
inline std::optional<std::string_view> OrNull(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// One use of a statement, which the store prepares only once. It keeps other threads out of the
// store, and a fork waiting, while it lives, so make it a local and do no long work beside it. A
// parameter is an integer, a bool, an enum, a string, a Blob, or an optional of one of these.
class Statement {
 public:
  template <typename... Parameters>
  Statement(Store& store, std::string_view sql, const Parameters&... parameters)
      : Statement(store, sql) {
    BindAll(parameters...);
  }
  Statement(Store& store, std::string_view sql);
  ~Statement();
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;

  // Moves to the first row, or the next. False at the end.
  bool Step();

  // Runs it to its end with these parameters. May be called again and again.
  template <typename... Parameters>
  void Run(const Parameters&... parameters) {
    BindAll(parameters...);
    Finish();
  }

  // Columns count from 0. NULL reads as 0 or "".
  int64_t Integer(int column) const;
  std::optional<int64_t> OptionalInteger(int column) const;
  std::string Text(int column) const;  // Of a TEXT or a BLOB.

 private:
  template <typename... Parameters>
  void BindAll(const Parameters&... parameters) {
    [[maybe_unused]] int place = 0;
    (Bind(++place, parameters), ...);
  }
  template <typename T>
  requires std::is_integral_v<T> || std::is_enum_v<T>
  void Bind(int place, T value) { BindInteger(place, static_cast<int64_t>(value)); }
  template <typename T>
  void Bind(int place, const std::optional<T>& value) {
    value ? Bind(place, *value) : Bind(place, std::nullopt);
  }
  void Bind(int place, std::nullopt_t /*null*/);
  void Bind(int place, std::string_view text);
  void Bind(int place, Blob blob);
  void BindInteger(int place, int64_t value);
  void Finish();

  Store::Turn lock_;
  Connection& connection_;
  std::vector<sqlite3_stmt*>& idle_;  // Where it returns to.
  sqlite3_stmt* statement_;
  NoFork no_fork_;
};

template <typename... Parameters>
void Execute(Store& store, std::string_view sql, const Parameters&... parameters) {
  Statement(store, sql).Run(parameters...);
}

// The first column of the first row; nullopt if that is NULL or there is no row.
template <typename... Parameters>
std::optional<int64_t> QueryInteger(Store& store, std::string_view sql,
                                    const Parameters&... parameters) {
  Statement statement(store, sql, parameters...);
  return statement.Step() ? statement.OptionalInteger(0) : std::nullopt;
}

// `read(statement)` of the first row, if there is one.
template <typename Read, typename... Parameters>
auto QueryOne(Store& store, const Read& read, std::string_view sql,
              const Parameters&... parameters) {
  Statement statement(store, sql, parameters...);
  return statement.Step() ? std::optional(read(statement)) : std::nullopt;
}

// `read(statement)` of each row.
template <typename Read, typename... Parameters>
auto QueryAll(Store& store, const Read& read, std::string_view sql,
              const Parameters&... parameters) {
  Statement statement(store, sql, parameters...);
  std::vector<decltype(read(statement))> rows;
  while (statement.Step()) rows.push_back(read(statement));
  return rows;
}

// A `read` for queries of one integer.
inline int64_t FirstInteger(const Statement& row) { return row.Integer(0); }

}  // namespace datanotes
