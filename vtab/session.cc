#include "vtab/session.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "journal/capture/metastore_file.h"
#include "vault/error.h"
#include "vault/text.h"
#include "vtab/host_sql.h"

namespace datanotes {
namespace {

std::string Environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set one.
  return value != nullptr ? value : "";
}

// How Datasette loads extensions for the connections that its visitors query.
bool LoadsByBoundPath(sqlite3_stmt* statement) {
  const char* sql = sqlite3_sql(statement);
  return sql != nullptr && sqlite3_bind_parameter_count(statement) > 0 &&
         Fold(sql).find("load_extension") != std::string::npos;
}

std::string WhyLoadedReadOnly(sqlite3* connection) {
  const std::string setting = Environment("DATANOTES_READONLY");
  if (setting == "0") return "";
  if (!setting.empty()) return "DATANOTES_READONLY is set";
  const auto running = RunningStatements(connection);
  if (std::none_of(running.begin(), running.end(), LoadsByBoundPath)) return "";
  return "it loaded the extension by load_extension(?), as a server does for its visitors; set "
         "DATANOTES_READONLY=0 to allow writes";
}

int64_t Pragma(sqlite3* connection, const std::string& name) {
  const auto rows = QuerySql(connection, "PRAGMA " + name);
  return rows.empty() ? 0 : std::stoll(rows.front().front());
}

}  // namespace

Session::Session(sqlite3* connection, const Functions& functions)
    : connection_(connection), transaction_(*this), registry_(*this, functions) {}

void Session::Load() {
  if (read_only_.empty()) read_only_ = WhyLoadedReadOnly(connection_);
  const CallerScope scope(this);
  try {
    if (!database_) OpenDefault();
    if (database_) registry_.Refresh();
  } catch (const std::exception& error) {
    if (!database_) open_failure_ = std::current_exception();
    Log(fmt::format("datanotes: {}", error.what()));
  }
}

void Session::OpenDefault() {
  std::error_code error;
  std::string path = registry_.PublishedVault();
  if (!std::filesystem::is_directory(path, error)) path = Environment("DATANOTES_VAULT");
  if (path.empty()) path = FindVaultAbove(std::filesystem::current_path(error)).value_or("");
  if (!path.empty()) Open(path);
}

void Session::Open(const std::string& path) {
  auto opened = std::make_unique<Database>(path, sqlite3_threadsafe() != 0);
  if (database_ && &database_->journal() == &opened->journal()) return;
  if (database_ && (database_->draft() != nullptr || database_->held())) {
    Fail(Code::kInvalid,
         "cannot turn to another vault while this one is in use; end the transaction and every "
         "unfinished statement first");
  }
  database_ = std::move(opened);
  if (!IsReadOnly()) database_->Deliver();
}

Database& Session::database() {
  if (database_) return *database_;
  if (open_failure_) std::rethrow_exception(open_failure_);
  Fail(Code::kInvalid, "no vault is open; call datanotes_open('<folder>') first");
}

std::string Session::WhyReadOnly() {
  if (!read_only_.empty()) return read_only_;
  if (sqlite3_db_readonly(connection_, "main") == 1) return "its database was opened read-only";
  return Pragma(connection_, "query_only") != 0 ? "PRAGMA query_only is on" : "";
}

void Session::RequireWritable(std::string_view what) {
  const std::string why = WhyReadOnly();
  if (!why.empty()) {
    Fail(Code::kReadOnly, "{} is refused, because this connection is read-only: {}", what, why);
  }
}

void Session::RequireNoTransaction(std::string_view what) {
  if (sqlite3_get_autocommit(connection_) == 0 || database().draft() != nullptr) {
    Fail(Code::kInvalid, "{} cannot run inside a transaction; COMMIT or ROLLBACK first", what);
  }
}

std::chrono::milliseconds Session::BusyTimeout() {
  constexpr int64_t kUnsetTimeout = 5000;
  const int64_t timeout = Pragma(connection_, "busy_timeout");
  return std::chrono::milliseconds(timeout > 0 ? timeout : kUnsetTimeout);
}

bool Session::Interrupted() { return AsksToStop(connection_); }

void Session::Log(std::string_view message) {
  sqlite3_log(SQLITE_NOTICE, "%.*s", static_cast<int>(message.size()), message.data());
}

}  // namespace datanotes
