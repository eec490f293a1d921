#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "journal/sqlite/vfs.h"

struct sqlite3;
struct sqlite3_stmt;

namespace datanotes {

// As sqlite3_open_v2 on a file that exists, for one thread at a time. The extension stays out of
// this connection even if the host loads it into all.
int OpenPrivateConnection(const std::string& path, sqlite3** handle, const char* vfs = kSystemVfs);
bool IsOpeningPrivateConnection();

// Whether a thread of ours may call SQLite while the host does. Not if SQLite was built without
// mutexes, or the host has turned them off.
bool SqliteAllowsThreads();

// The SQLite connection under a Store, its prepared statements, and its errors in our words.
// One thread at a time. It waits for the locks of others outside SQLite, heeding interrupts.
class Connection {
 public:
  explicit Connection(std::string path);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  sqlite3* handle() const { return handle_; }
  const std::string& path() const { return path_; }
  bool damaged() const { return damaged_; }
  bool InTransaction() const;

  // Gives back an SQLite result code, unless it is a failure.
  int Check(int result);
  [[noreturn]] void FailDamaged(std::string_view why);
  [[noreturn]] void FailLocked() const;

  // Runs statements that take no parameters and are not worth keeping.
  void Run(const char* sql);
  // As sqlite3_step. Whether there is a row.
  bool Step(sqlite3_stmt* statement);
  // False if it is for writing, and another writer is at work.
  enum class For : bool { kReading, kWriting };
  bool TryToBegin(For purpose);
  // Ends that transaction, if it is still open. It needs no memory.
  void RollBack() noexcept;
  // The prepared copies of `sql` that are not in use; at least one.
  std::vector<sqlite3_stmt*>& Idle(std::string_view sql);

  // Has closing leave the write-ahead log as it is, where it would be folded into the file.
  void CloseUntouched() { untouched_ = true; }

 private:
  template <typename Call>
  int Patiently(const Call& call);

  std::string path_;
  sqlite3* handle_ = nullptr;
  sqlite3_stmt* rollback_ = nullptr;
  std::map<std::string, std::vector<sqlite3_stmt*>, std::less<>> statements_;
  std::atomic<bool> damaged_ = false;
  bool untouched_ = false;
};

}  // namespace datanotes
