#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "journal/sqlite/api.h"

namespace datanotes {

inline constexpr const char* kAnchorModule = "datanotes_transaction";
// No table of the user's that is in the way has this column, so none loses a row.
inline constexpr const char* kAnchorColumn = "datanotes_anchor";

// Makes the anchor in `temp`, where a write locks nothing. Do so ahead of need: a running statement
// can prevent it, and rolling it back fails the host's cursors. False if it cannot be made.
bool MakeAnchor(sqlite3* connection);

// SQLite tells a virtual table of a transaction only once a statement has written to it. The anchor
// is a table to which we write for that purpose alone. It stores nothing.
//
// Such a statement is a write like any other: if an interrupt or a lack of memory stops it, SQLite
// may roll the host's transaction back.
class Anchor {
 public:
  explicit Anchor(sqlite3* connection) : connection_(connection) {}

  // Has the Transaction hear the savepoints and the end of the host's open transaction.
  void Join();
  // The same for its end alone, which takes no lock on the host's file where that can be helped.
  // False if the host refuses.
  bool Listen();
  // Another table has joined, and will hear the end.
  void ListenThroughOther() { listening_ = true; }
  bool listening() const { return listening_; }
  // The host's transaction has ended.
  void End() { joined_ = listening_ = false; }

  // Throws if the host's authorizer refuses writes.
  void RequireWritesAllowed();
  // Runs `work` inside one statement. In autocommit, SQLite then commits the SQL that it runs, or
  // takes all of it back, with no further statement that could be stopped in its turn.
  void Enclose(const std::function<void()>& work);

  // For its module, as a scan begins. Runs the work, and gives the number of rows to find.
  int64_t Scan();

 private:
  // What our statement is to find in the table, and to run as it looks.
  struct Order {
    int64_t rows = 0;
    const std::function<void()>* work = nullptr;
  };

  // False if the host refuses.
  bool Write(std::string_view table, const std::function<void()>* work = nullptr);
  void MustWrite(const std::function<void()>* work);
  int64_t ChangesToKeep();

  sqlite3* connection_;
  bool joined_ = false;
  bool listening_ = false;
  int64_t total_changes_ = -1;  // After our last statement.
  const Order* order_ = nullptr;
};

}  // namespace datanotes
