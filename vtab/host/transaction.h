#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "journal/draft/edits.h"
#include "journal/operations/lists/list_statement.h"
#include "journal/sqlite/api.h"
#include "vtab/host/anchor.h"
#include "vtab/host/registry.h"

namespace datanotes {

// Ties a Database's transaction to the host's. SQLite calls each table that has joined, so every
// callback here may come several times, or without Enlist.
class Transaction {
 public:
  Transaction(HostConnection& host, Registry& registry)
      : host_(host), registry_(registry), anchor_(host.connection()) {}

  Anchor& anchor() { return anchor_; }

  void Enlist();
  void Sync(const sqlite3_vtab* table);
  void Commit();
  void Rollback();
  void Savepoint(int level);
  void Release(int level);
  void RollbackTo(int level);
  // A dropped table hears no more, so the transaction moves to the anchor.
  void BeforeDrop();
  // In a transaction, has the state that is read next last until its end. Under BEGIN IMMEDIATE,
  // of which no table hears, it takes the writer's turn.
  void BeforeRead();
  // Makes the anchor, ahead of the tables. In a transaction, it first looks how that began: our own
  // writes would make it pass for BEGIN IMMEDIATE.
  void BeforeRegistering();

  // These follow the changes that others have made to the tables, at the moments when that fails no
  // statement. The first is for one that has done nothing yet, which SQLite then prepares and runs
  // anew: it throws SQLITE_SCHEMA. The second is for when a scan has closed or a function returns.
  void RestartIfTablesChanged();
  enum class After : bool { kScan, kCall };
  void CatchUp(After after) noexcept;

  // Runs the change of one row by the running statement. A refusal takes back the statement's
  // earlier rows too, unless it is under OR IGNORE.
  void WriteRow(RowChange change,
                const std::function<Operation(Edits&, const Snapshot& statement_start)>& step);
  // The same for a row of a list, whose statement gets one writer. Gives the rowid of an insert.
  int64_t WriteListRow(RowChange change, MakeListWriter make,
                       const std::function<ListWrite()>& read_write);

  struct Call {
    bool dry_run = false;
    bool bare_answer = false;
  };
  // Runs a function's step in the open transaction, or else as its own commit, and gives its
  // answer. It opens no transaction of the host's, since an interrupt would stop the SQL to end it.
  Json CallFunction(const Call& call, const std::function<Operation(Edits&)>& step);

 private:
  void Begin();
  void End();
  void RunRow(RowChange change, MakeListWriter make, const std::function<void()>& write);
  void StepOfStatement(const std::function<Operation(Edits&)>& step);
  void FinishStatement();
  bool open();
  bool in_autocommit() const;
  bool BeganImmediate();
  bool Listen();
  Json CallAsCommit(const Call& call, const std::function<Operation(Edits&)>& step);
  Json CallAsStep(const Call& call, const std::function<Operation(Edits&)>& step);
  Json RunCall(const Call& call, const std::function<Operation(Edits&)>& step);
  // The schema that the connection reads, unless it has followed that further than `behind`.
  std::shared_ptr<const Schema> SchemaAhead(Registry::Followed behind);
  void FollowWithoutSql(const Schema& schema);
  void FollowTablesAnyway() noexcept;
  std::string SqlToRecord(sqlite3_stmt* statement);
  void FollowBack(const Snapshot& abandoned, const Snapshot& restored);

  HostConnection& host_;
  Registry& registry_;
  Anchor anchor_;
  bool immediate_ = false;
  std::exception_ptr stale_;              // Refuses each row until the end.
  std::set<const sqlite3_vtab*> synced_;  // By the latest COMMIT.
  // By level; nullopt is the transaction's start.
  std::vector<std::optional<Draft>> savepoints_;

  // The statement that is writing rows.
  struct Statement {
    Draft start;
    const sqlite3_stmt* handle = nullptr;
    int64_t total_changes = 0;
    std::string sql;       // Until it has changed something.
    bool ignores = false;  // OR IGNORE
    MakeListWriter make = nullptr;
    std::optional<ListStatement> list;
  };
  std::optional<Statement> statement_;
};

}  // namespace datanotes
