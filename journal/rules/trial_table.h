#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/regex.h"
#include "journal/sqlite/connection.h"
#include "vault/schema/row.h"
#include "vault/schema/schema.h"

namespace datanotes {

// A plain table in memory that has one CHECK, and the columns that this names. One thread at a
// time, under a NoFork.
class TrialTable {
 public:
  // Throws kInvalid, with the form that works, unless `expression` is deterministic SQL over
  // columns of `table`, which must outlive this.
  TrialTable(const Table& table, const Json& expression);

  // As SqlCheck::Failure.
  std::optional<std::string> Insert(const Row& row);
  // The expression as RENAME COLUMN leaves it; nullopt if it does not read the column.
  std::optional<std::string> Renamed(size_t column, const std::string& name) &&;

 private:
  void Create();
  // The statement lasts as long as the connection.
  PreparedSql& Prepare(const std::string& sql);
  void Run(const std::string& sql);
  static void Regexp(sqlite3_context* context, int count, sqlite3_value** values) noexcept;

  const Table& table_;
  std::string sql_;
  std::vector<size_t> columns_;
  std::map<std::string, Regex, std::less<>> patterns_;
  Connection connection_;
  PreparedSql* insert_ = nullptr;
};

}  // namespace datanotes
