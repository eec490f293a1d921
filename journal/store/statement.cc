#include "journal/store/statement.h"

#include "journal/sqlite/api.h"
#include "journal/store/connection.h"

namespace datanotes {

Statement::Statement(Store& store, std::string_view sql)
    : lock_(store.Lock()), connection_(*store.connection_), idle_(connection_.Idle(sql)) {
  statement_ = idle_.back();
  idle_.pop_back();
}

Statement::~Statement() {
  sqlite3_reset(statement_);
  sqlite3_clear_bindings(statement_);
  idle_.push_back(statement_);
}

bool Statement::Step() { return connection_.Step(statement_); }

void Statement::Finish() {
  while (Step()) {
  }
  sqlite3_reset(statement_);
}

int64_t Statement::Integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::optional<int64_t> Statement::OptionalInteger(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return Integer(column);
}

std::string Statement::Text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  if (bytes == nullptr) return {};
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void Statement::Bind(int place, std::nullopt_t /*null*/) {
  connection_.Check(sqlite3_bind_null(statement_, place));
}

// SQLite binds a null pointer, which an empty view may hold, as NULL.
void Statement::Bind(int place, std::string_view text) {
  connection_.Check(sqlite3_bind_text64(statement_, place, text.empty() ? "" : text.data(),
                                        text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::Bind(int place, Blob blob) {
  const std::string_view bytes = blob.bytes;
  connection_.Check(sqlite3_bind_blob64(statement_, place, bytes.empty() ? "" : bytes.data(),
                                        bytes.size(), SQLITE_TRANSIENT));
}

void Statement::BindInteger(int place, int64_t value) {
  connection_.Check(sqlite3_bind_int64(statement_, place, value));
}

}  // namespace datanotes
