#include "journal/store/connection.h"

#include <new>
#include <utility>

#include "journal/store/sqlite_api.h"
#include "vault/error.h"

namespace datanotes {
namespace {

thread_local bool opening_privately = false;

}  // namespace

int OpenPrivateConnection(const std::string& path, sqlite3** handle) {
  constexpr int kFlags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE;
  opening_privately = true;
  const int result = sqlite3_open_v2(path.c_str(), handle, kFlags, nullptr);
  opening_privately = false;
  return result;
}

bool IsOpeningPrivateConnection() { return opening_privately; }

Connection::Connection(std::string path) : path_(std::move(path)) {
  const int result = OpenPrivateConnection(path_, &handle_);
  if (result == SQLITE_OK) return;
  sqlite3_close(std::exchange(handle_, nullptr));
  Check(result);
}

Connection::~Connection() {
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
      Fail(Code::kBusy, "the store '{}' is locked by another process; try again", path_);
    case SQLITE_FULL:
      Fail(Code::kFull, "cannot write the store '{}': {}; free some space", path_, why);
    case SQLITE_PERM:
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
      Fail(Code::kDenied, "cannot use the store '{}': {}; check its permissions and its folder's",
           path_, why);
    default:
      Fail(Code::kIo, "cannot use the store '{}': {}; check the disk and try again", path_, why);
  }
}

void Connection::FailDamaged(std::string_view why) {
  damaged_ = true;
  Fail(Code::kCorrupt,
       "the store '{}' is damaged ({}) and has been left as it is; restore it from a backup, or "
       "move it away to start a new history",
       path_, why);
}

void Connection::Run(const char* sql) {
  Check(sqlite3_exec(handle_, sql, nullptr, nullptr, nullptr));
}

std::vector<sqlite3_stmt*>& Connection::Idle(std::string_view sql) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) found = statements_.try_emplace(std::string(sql)).first;
  std::vector<sqlite3_stmt*>& idle = found->second;
  if (!idle.empty()) return idle;
  // Room for every copy, so that handing one back cannot fail.
  idle.reserve(idle.capacity() + 1);
  sqlite3_stmt* statement = nullptr;
  const int result = sqlite3_prepare_v3(handle_, found->first.c_str(), -1,
                                        SQLITE_PREPARE_PERSISTENT, &statement, nullptr);
  // Our SQL fits the format, so it is the file that lacks a table or a column.
  if (result == SQLITE_ERROR) FailDamaged(sqlite3_errmsg(handle_));
  Check(result);
  idle.push_back(statement);
  return idle;
}

}  // namespace datanotes
