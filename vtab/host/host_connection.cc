#include "vtab/host/host_connection.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "journal/capture/metastore_file.h"
#include "journal/home/home_owner.h"
#include "journal/sqlite/connection.h"
#include "journal/sqlite/sql.h"
#include "platform/env.h"
#include "vtab/host/host_sql.h"
#include "vtab/host/host_tables.h"

namespace datanotes {
namespace {

constexpr const char* kVaultVariable = "DATANOTES_VAULT";

int64_t Pragma(sqlite3* connection, const std::string& name) {
  const auto rows = QuerySql(connection, "PRAGMA " + name);
  return rows.empty() ? 0 : std::stoll(rows.front().front());
}

}  // namespace

bool HostConnection::Admit() {
  const std::string setting = env().Variable("DATANOTES_READONLY");
  read_only_by_variable_ = read_only_by_variable_ || (!setting.empty() && setting != "0");
  const bool was_guest = is_guest();
  loader_ = std::max(loader_, IdentifyLoader(connection_, setting == "0"));
  if (was_guest || !is_guest()) return false;
  grant_ = {};
  fileless_guest_ = IsInMemory(connection_, "main");
  if (fileless_guest_) grant_.tables.reset();
  return true;
}

const Grant& HostConnection::grant() const {
  static const Grant& nothing = *new Grant;
  return fileless_guest_ && ServesFile() ? nothing : grant_;
}

bool HostConnection::ReadGrant() {
  Grant now;
  if (const std::optional<Publication> publication = ReadPublication(connection_, "main")) {
    const std::string reached = ReachPublished(*publication, "main");  // It may open the vault.
    if (reached == PathKey(database().engine().root())) now = publication->grant;
  }
  return std::exchange(grant_, now) != now;
}

void HostConnection::OpenDefault() {
  if (is_guest() && !fileless_guest_) return;  // Its vault is the published one, or none.
  const std::optional<Publication> publication = ReadPublication(connection_, "main");
  if (publication && FindPublished(*publication, "main")) {
    ReachPublished(*publication, "main");
    return;
  }
  std::string path = env().Variable(kVaultVariable);
  if (path.empty() && loader_ != Loader::kPlugin) {
    const std::string here = env().CurrentFolder();
    path = FindVaultAbove(here).value_or("");
    if (path.empty()) path = FindObsidianVaultAbove(here).value_or("");
  }
  if (!path.empty() && !(is_guest() && ServesFile())) Open(path);
}

std::optional<std::string> HostConnection::FindPublished(const Publication& publication,
                                                         const char* schema) {
  return publication.FindVault(
      sqlite3_db_filename(connection_, schema),
      database_ ? database_->engine().root() : ExpandUserFolder(env().Variable(kVaultVariable)),
      FindVaultAbove(env().CurrentFolder()).value_or(""));
}

std::string HostConnection::ReachPublished(const Publication& publication, const char* schema) {
  const std::optional<std::string> vault = FindPublished(publication, schema);
  if (database_) return vault ? PathKey(*vault) : publication.vault_key;
  if (!vault) {
    throw GuestError(Code::kInvalid,
                     "cannot find the vault that this file was published for; set DATANOTES_VAULT "
                     "to it or, if it has moved, open it with datanotes_open and publish again");
  }
  const std::string named = ExpandUserFolder(env().Variable(kVaultVariable));
  if (!named.empty() && env().Stat(named).file != env().Stat(*vault).file) {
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

void HostConnection::Open(const std::string& path) {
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

Database& HostConnection::database() {
  if (database_) return *database_;
  if (open_failure_) std::rethrow_exception(open_failure_);
  Fail(Code::kInvalid, "no vault is open; call datanotes_open('<folder>') first");
}

std::string HostConnection::WhyReadOnly() {
  if (is_guest()) return "it is a guest";
  if (read_only_by_variable_) return "DATANOTES_READONLY is set";
  if (sqlite3_db_readonly(connection_, "main") == 1) return "its database was opened read-only";
  return Pragma(connection_, "query_only") != 0 ? "PRAGMA query_only is on" : "";
}

void HostConnection::RequireWritable(std::string_view what) {
  if (is_guest()) RefuseGuest(what);
  const std::string why = WhyReadOnly();
  if (!why.empty()) {
    Fail(Code::kReadOnly, "{} is refused, because this connection is read-only: {}", what, why);
  }
}

void HostConnection::RequireNoTransaction(std::string_view what) {
  if (sqlite3_get_autocommit(connection_) == 0 || database().draft() != nullptr) {
    Fail(Code::kInvalid, "{} cannot run inside a transaction; COMMIT or ROLLBACK first", what);
  }
}

std::chrono::milliseconds HostConnection::BusyTimeout() {
  constexpr int64_t kUnsetTimeout = 5000;
  const int64_t timeout = Pragma(connection_, "busy_timeout");
  return std::chrono::milliseconds(timeout > 0 ? timeout : kUnsetTimeout);
}

void HostConnection::CreateModule(const std::string& name, const sqlite3_module& module,
                                  const void* declared) {
  // Once a running statement is out of memory, SQLite would take the module and yet destroy its
  // registration. Any call reports that.
  RunSql(connection_, "");
  const int result = sqlite3_create_module_v2(connection_, name.c_str(), &module,
                                              new Registration{shared_from_this(), declared},
                                              Registration::Destroy);
  if (result != SQLITE_OK) throw SqlError(result, "cannot register " + name);
}

bool HostConnection::Interrupted() { return AsksToStop(connection_); }

void HostConnection::Log(std::string_view message) {
  sqlite3_log(SQLITE_NOTICE, "%.*s", static_cast<int>(message.size()), message.data());
}

}  // namespace datanotes
