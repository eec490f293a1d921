#include "journal/sqlite/scratch_database.h"

#include <cstdint>

#include "base/error.h"
#include "journal/sqlite/api.h"
#include "journal/store/connection.h"

namespace datanotes {
namespace {

Value ScratchValue(sqlite3_stmt* statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
      return int64_t{sqlite3_column_int64(statement, column)};
    case SQLITE_FLOAT:
      return sqlite3_column_double(statement, column);
    default:
      const auto* text = static_cast<const char*>(sqlite3_column_blob(statement, column));
      if (text == nullptr) return {};
      return std::string(text, static_cast<size_t>(sqlite3_column_bytes(statement, column)));
  }
}

}  // namespace

ScratchDatabase::ScratchDatabase() : connection_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int result = OpenPrivateConnection(":memory:", &handle);
  connection_.reset(handle);
  Require(result == SQLITE_OK);
}

std::vector<std::vector<Value>> ScratchDatabase::Query(const std::string& sql,
                                                       std::string_view blob) {
  sqlite3_stmt* statement = nullptr;
  Require(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr) == SQLITE_OK);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  if (!blob.empty()) {
    Require(sqlite3_bind_blob64(statement, 1, blob.data(), blob.size(), SQLITE_STATIC) ==
            SQLITE_OK);
  }
  std::vector<std::vector<Value>> rows;
  int result = SQLITE_OK;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
    std::vector<Value>& row = rows.emplace_back();
    for (int i = 0; i < sqlite3_column_count(statement); ++i) {
      row.push_back(ScratchValue(statement, i));
    }
  }
  Require(result == SQLITE_DONE);
  return rows;
}

void ScratchDatabase::Require(bool succeeded) const {
  if (!succeeded) throw Error(Code::kInvalid, sqlite3_errmsg(connection_.get()));
}

}  // namespace datanotes
