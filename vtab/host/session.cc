#include "vtab/host/session.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "journal/capture/metastore_file.h"
#include "journal/home/home.h"
#include "journal/home/home_owner.h"
#include "journal/store/connection.h"
#include "platform/env.h"
#include "vtab/host/host_sql.h"
#include "vtab/host/host_tables.h"

namespace datanotes {
namespace {

std::string Environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set one.
  return value != nullptr ? value : "";
}

constexpr const char* kVaultVariable = "DATANOTES_VAULT";

int64_t Pragma(sqlite3* connection, const std::string& name) {
  const auto rows = QuerySql(connection, "PRAGMA " + name);
  return rows.empty() ? 0 : std::stoll(rows.front().front());
}

}  // namespace

Session::Session(sqlite3* connection, const Functions& functions)
    : connection_(connection),
      grant_{
          .shares = Share::kRows | Share::kBodies | Share::kHistory | Share::kNotes | Share::kOwner,
          .tables = std::nullopt},
      transaction_(*this),
      registry_(*this, functions) {}

void Session::Load() {
  const std::string setting = Environment("DATANOTES_READONLY");
  read_only_by_variable_ = read_only_by_variable_ || (!setting.empty() && setting != "0");
  const bool was_guest = is_guest();
  loader_ = std::max(loader_, IdentifyLoader(connection_, setting == "0"));
  const CallerScope scope(this);
  if (is_guest() && !was_guest) BecomeGuest();
  registry_.Install();
  try {
    open_failure_ = nullptr;
    if (!database_) OpenDefault();
    if (is_guest()) ReadGrant();
    if (database_) registry_.Refresh();
  } catch (const std::exception& error) {
    if (!database_) open_failure_ = std::current_exception();
    Log(fmt::format("datanotes: {}", error.what()));
  }
}

void Session::BecomeGuest() {
  grant_ = {};
  if (IsInMemory(connection_, "main")) {
    grant_.tables.reset();
    fileless_.emplace(*this);
  }
  // It was the owner's until now.
  if (database_) registry_.Forget();
}

const Grant& Session::grant() const {
  static const Grant& nothing = *new Grant;
  return fileless_ && ServesFile() ? nothing : grant_;
}

void Session::ReadGrant() {
  if (fileless_) return;
  ServeFile();
  Grant now;
  if (const std::optional<Publication> publication = ReadPublication(connection_, "main")) {
    const std::string reached = ReachPublished(*publication, "main");  // It may open the vault.
    if (reached == PathKey(database().engine().root())) now = publication->grant;
  }
  if (std::exchange(grant_, now) != now) registry_.RegisterTableFunctions();
}

void Session::RequireShared(Share needed) {
  if (!is_guest() || needed == Share::kRows) return;
  ReadGrant();
  if (!grant().Has(needed)) RefuseGuest("the call");
}

void Session::OpenDefault() {
  if (is_guest() && !fileless_) return;  // Its vault is the published one, or none.
  const std::optional<Publication> publication = ReadPublication(connection_, "main");
  if (publication && FindPublished(*publication, "main")) {
    ReachPublished(*publication, "main");
    return;
  }
  std::string path = Environment(kVaultVariable);
  if (path.empty() && loader_ != Loader::kPlugin) {
    std::error_code error;
    path = FindVaultAbove(std::filesystem::current_path(error)).value_or("");
  }
  if (!path.empty() && !(is_guest() && ServesFile())) Open(path);
}

std::optional<std::string> Session::FindPublished(const Publication& publication,
                                                  const char* schema) {
  std::error_code error;
  return publication.FindVault(
      sqlite3_db_filename(connection_, schema),
      {database_ ? database_->engine().root() : ExpandUserFolder(Environment(kVaultVariable)),
       FindVaultAbove(std::filesystem::current_path(error)).value_or("")});
}

std::string Session::ReachPublished(const Publication& publication, const char* schema) {
  const std::optional<std::string> vault = FindPublished(publication, schema);
  if (database_) return vault ? PathKey(*vault) : publication.vault_key;
  if (!vault) {
    throw GuestError(Code::kInvalid,
                     "cannot find the vault that this file was published for; set DATANOTES_VAULT "
                     "to it or, if it has moved, open it with datanotes_open and publish again");
  }
  const std::string named = ExpandUserFolder(Environment(kVaultVariable));
  std::error_code missing;
  if (!named.empty() && !std::filesystem::equivalent(named, *vault, missing)) {
    const std::string paths = fmt::format(" ('{}', and not '{}')", named, *vault);
    throw GuestError(Code::kInvalid,
                     fmt::format("DATANOTES_VAULT names another vault than this file was published "
                                 "for{}; unset it, or open that vault with datanotes_open and "
                                 "publish again",
                                 is_guest() ? "" : paths));
  }
  Open(*vault);
  return PathKey(*vault);
}

void Session::Open(const std::string& path) {
  auto opened = std::make_unique<Database>(path, SqliteAllowsThreads());
  if (database_ && &database_->engine() == &opened->engine()) return;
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
  if (is_guest()) return "it is a guest";
  if (read_only_by_variable_) return "DATANOTES_READONLY is set";
  if (sqlite3_db_readonly(connection_, "main") == 1) return "its database was opened read-only";
  return Pragma(connection_, "query_only") != 0 ? "PRAGMA query_only is on" : "";
}

void Session::RequireWritable(std::string_view what) {
  if (is_guest()) RefuseGuest(what);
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
