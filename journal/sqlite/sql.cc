#include "journal/sqlite/sql.h"

#include <variant>

namespace datanotes {
namespace {

std::string Enclose(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

}  // namespace

PreparedSql::PreparedSql(sqlite3* connection, const std::string& sql, unsigned flags) {
  sqlite3_stmt* statement = nullptr;
  CheckSql(connection, sqlite3_prepare_v3(connection, sql.c_str(), -1, flags, &statement, nullptr));
  statement_.reset(statement);
}

void PreparedSql::Check(int result) const {
  if (result != SQLITE_OK) CheckSql(sqlite3_db_handle(get()), result);
}

// SQLite binds a null pointer, which an empty view may hold, as NULL.
void PreparedSql::Bind(int place, std::string_view text, sqlite3_destructor_type lifetime) {
  Check(sqlite3_bind_text64(get(), place, text.empty() ? "" : text.data(), text.size(), lifetime,
                            SQLITE_UTF8));
}

void PreparedSql::Bind(int place, Blob blob) {
  const std::string_view bytes = blob.bytes;
  Check(sqlite3_bind_blob64(get(), place, bytes.empty() ? "" : bytes.data(), bytes.size(),
                            SQLITE_STATIC));
}

void PreparedSql::BindCell(int place, const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    Bind(place, *text, SQLITE_STATIC);
  } else if (const auto* integer = std::get_if<int64_t>(&cell)) {
    Bind(place, *integer);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    Check(sqlite3_bind_double(get(), place, *real));
  } else {
    Check(sqlite3_bind_null(get(), place));
  }
}

bool PreparedSql::Step() {
  const int result = sqlite3_step(get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) Check(result);
  return result == SQLITE_ROW;
}

void PreparedSql::Run() {
  const int result = sqlite3_step(get());
  Reset();
  if (result != SQLITE_DONE) Check(result);
}

std::optional<int64_t> PreparedSql::OptionalInteger(int column) const {
  if (sqlite3_column_type(get(), column) == SQLITE_NULL) return std::nullopt;
  return Integer(column);
}

std::string PreparedSql::Text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(get(), column));
  if (bytes == nullptr) return {};
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(get(), column))};
}

void CheckSql(sqlite3* connection, int result) {
  if (result != SQLITE_OK) throw SqlError(result, sqlite3_errmsg(connection));
}

void RunSql(sqlite3* connection, const std::string& sql) {
  CheckSql(connection, sqlite3_exec(connection, sql.c_str(), nullptr, nullptr, nullptr));
}

std::vector<std::vector<std::string>> QuerySql(sqlite3* connection, const std::string& sql) {
  std::vector<std::vector<std::string>> rows;
  for (PreparedSql statement(connection, sql); statement.Step();) {
    auto& row = rows.emplace_back();
    for (int i = 0; i < sqlite3_column_count(statement.get()); ++i) {
      // Not Text, since the host's database may be in UTF-16.
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement.get(), i));
      row.emplace_back(text != nullptr ? text : "");
    }
  }
  return rows;
}

std::string QuoteName(std::string_view name) { return Enclose(name, '"'); }

std::string QuoteText(std::string_view text) { return Enclose(text, '\''); }

std::string UnquoteText(std::string_view quoted) {
  if (quoted.size() < 2 || (quoted.front() != '\'' && quoted.front() != '"'))
    return std::string(quoted);
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size(); i += quoted[i] == quoted.front() ? 2 : 1)
    text += quoted[i];
  return text;
}

}  // namespace datanotes
