#include "journal/store/connection.h"

#include <new>
#include <utility>

#include "base/error.h"
#include "journal/sqlite/api.h"
#include "journal/store/store.h"
#include "platform/await.h"
#include "platform/fork.h"

namespace datanotes {
namespace {

thread_local bool opening_privately = false;

template <typename... Args>
[[noreturn]] void FailOnStore(Code code, fmt::format_string<Args...> format, Args&&... args) {
  throw StoreError(code, fmt::format(format, std::forward<Args>(args)...));
}

int OpenPrivately(const char* path, sqlite3** handle, int flags, const char* vfs) {
  opening_privately = true;
  const int result =
      sqlite3_open_v2(path, handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_PRIVATECACHE | flags, vfs);
  opening_privately = false;
  return result;
}

}  // namespace

int OpenPrivateConnection(const std::string& path, sqlite3** handle, const char* vfs) {
  return OpenPrivately(path.c_str(), handle, SQLITE_OPEN_NOMUTEX, vfs);
}

bool SqliteAllowsThreads() {
  if (sqlite3_threadsafe() == 0) return false;
  // SQLite does not tell its mode, but in the single-thread one it grants no connection a mutex.
  sqlite3* probe = nullptr;
  OpenPrivately(":memory:", &probe, SQLITE_OPEN_FULLMUTEX, nullptr);
  if (probe == nullptr) throw std::bad_alloc();
  const bool has_mutex = sqlite3_db_mutex(probe) != nullptr;
  sqlite3_close(probe);
  return has_mutex;
}

bool IsOpeningPrivateConnection() { return opening_privately; }

Connection::Connection(std::string path) : path_(std::move(path)) {
  const NoFork no_fork;
  const int result = OpenPrivateConnection(path_, &handle_, StoreVfs());
  if (result == SQLITE_OK) return;
  sqlite3_close(std::exchange(handle_, nullptr));
  Check(result);
}

Connection::~Connection() {
  const NoFork no_fork;
  for (const auto& [sql, copies] : statements_) {
    for (sqlite3_stmt* statement : copies) sqlite3_finalize(statement);
  }
  if (untouched_) sqlite3_db_config(handle_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  sqlite3_close(handle_);
}

bool Connection::InTransaction() const { return sqlite3_get_autocommit(handle_) == 0; }

int Connection::Check(int result) {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return result;
  const std::string why = handle_ != nullptr ? sqlite3_errmsg(handle_) : sqlite3_errstr(result);
  switch (result) {
    case SQLITE_NOMEM:
      throw std::bad_alloc();
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      FailDamaged(why);
    case SQLITE_BUSY:
      FailLocked();
    case SQLITE_FULL:
      FailOnStore(Code::kFull, "cannot write the store '{}': {}; free some space", path_, why);
    case SQLITE_PERM:
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
      FailOnStore(Code::kDenied,
                  "cannot use the store '{}': {}; check its permissions and its folder's", path_,
                  why);
    default:
      FailOnStore(Code::kIo, "cannot use the store '{}': {}; check the disk and try again", path_,
                  why);
  }
}

void Connection::FailDamaged(std::string_view why) {
  damaged_ = true;
  FailOnStore(
      Code::kCorrupt,
      "the store '{}' is damaged ({}) and has been left as it is; restore it from a backup, or "
      "move it away to start a new history",
      path_, why);
}

void Connection::FailLocked() const {
  Fail(Code::kBusy, "the store '{}' is locked by another process; try again", path_);
}

// Gives the last result of `call`.
template <typename Call>
int Connection::Patiently(const Call& call) {
  int result = SQLITE_OK;
  Await(Store::kPatience, [&] {
    const NoFork no_fork;
    result = call();
    return result != SQLITE_BUSY;
  });
  return result;
}

void Connection::Run(const char* sql) {
  Check(Patiently([&] { return sqlite3_exec(handle_, sql, nullptr, nullptr, nullptr); }));
}

bool Connection::Step(sqlite3_stmt* statement) {
  return Check(Patiently([&] { return sqlite3_step(statement); })) == SQLITE_ROW;
}

bool Connection::TryToBegin(For purpose) {
  if (rollback_ == nullptr) rollback_ = Idle("ROLLBACK").back();
  sqlite3_stmt* begin = Idle(purpose == For::kWriting ? "BEGIN IMMEDIATE" : "BEGIN").back();
  const NoFork no_fork;
  const int result = sqlite3_step(begin);
  sqlite3_reset(begin);
  return result != SQLITE_BUSY && Check(result) == SQLITE_DONE;
}

void Connection::RollBack() noexcept {
  const NoFork no_fork;
  if (!InTransaction()) return;  // After some failures SQLite has rolled back already.
  sqlite3_step(rollback_);
  sqlite3_reset(rollback_);
}

std::vector<sqlite3_stmt*>& Connection::Idle(std::string_view sql) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) found = statements_.try_emplace(std::string(sql)).first;
  std::vector<sqlite3_stmt*>& idle = found->second;
  if (!idle.empty()) return idle;
  // Room for every copy, so that handing one back cannot fail.
  idle.reserve(idle.capacity() + 1);
  sqlite3_stmt* statement = nullptr;
  const int result = Patiently([&] {
    return sqlite3_prepare_v3(handle_, found->first.c_str(), -1, SQLITE_PREPARE_PERSISTENT,
                              &statement, nullptr);
  });
  // Our SQL fits the format, so it is the file that lacks a table or a column.
  if (result == SQLITE_ERROR) FailDamaged(sqlite3_errmsg(handle_));
  Check(result);
  idle.push_back(statement);
  return idle;
}

}  // namespace datanotes
