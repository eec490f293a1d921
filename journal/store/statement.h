#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "journal/sqlite/sql.h"
#include "journal/store/store.h"
#include "platform/fork.h"

// SQL on a store, for the files of this folder.
namespace datanotes {

// The store spells "none" as NULL where our records spell it 0 or "".
inline std::optional<int64_t> OrNull(int64_t id) {
  return id != 0 ? std::optional(id) : std::nullopt;
}
inline std::optional<std::string_view> OrNull(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// One use of a statement, which the store prepares only once. It keeps other threads out of the
// store, and a fork waiting, while it lives, so make it a local and do no long work beside it.
class Statement : private PreparedSql {
 public:
  template <typename... Parameters>
  Statement(Store& store, std::string_view sql, const Parameters&... parameters)
      : Statement(store, sql) {
    BindToStore(parameters...);
  }
  Statement(Store& store, std::string_view sql)
      : store_(store), lock_(store.Lock()), idle_(store.Idle(sql)) {
    std::swap<PreparedSql>(*this, idle_.back());
    idle_.pop_back();
  }
  ~Statement() {
    Reset();
    sqlite3_clear_bindings(get());
    std::swap<PreparedSql>(*this, idle_.emplace_back());
  }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;

  bool Step() { return store_.Step(*this); }

  // Runs it to its end with these parameters. May be called again and again.
  template <typename... Parameters>
  void Run(const Parameters&... parameters) {
    BindToStore(parameters...);
    while (Step()) {
    }
    Reset();
  }

  using PreparedSql::Integer;
  using PreparedSql::OptionalInteger;
  using PreparedSql::Text;

 private:
  template <typename... Parameters>
  void BindToStore(const Parameters&... parameters) {
    try {
      BindAll(parameters...);
    } catch (const SqlError& error) {
      store_.FailOn(error);
    }
  }

  Store& store_;
  Store::Turn lock_;
  std::vector<PreparedSql>& idle_;  // Where it returns to.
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

// Each is a `read` for queries of one column.
inline std::string FirstText(const Statement& row) { return row.Text(0); }
inline int64_t FirstInteger(const Statement& row) { return row.Integer(0); }

}  // namespace datanotes
