#include "vtab/transaction.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "journal/commit/answer.h"
#include "vault/text.h"
#include "vtab/host_sql.h"
#include "vtab/module.h"

namespace datanotes {
namespace {

constexpr std::string_view kAnchor = "datanotes_transaction";

// The anchor has no rows, and takes none.
sqlite3_module AnchorModule() {
  sqlite3_module module = BasicModule(true);
  module.xConnect = [](sqlite3* connection, void* registration, int /*count*/,
                       const char* const* /*arguments*/, sqlite3_vtab** table,
                       char** message) noexcept {
    return Guard(*message, [&] {
      DeclareColumns(connection, "unused");
      sqlite3_vtab_config(connection, SQLITE_VTAB_DIRECTONLY);
      *table = new VirtualTable(static_cast<Registration*>(registration)->session);
    });
  };
  module.xBegin = [](sqlite3_vtab* table) noexcept {
    return Guard(table,
                 [&] { static_cast<VirtualTable*>(table)->session->transaction().Anchor(); });
  };
  module.xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_CONSTRAINT; };
  module.xUpdate = [](sqlite3_vtab*, int, sqlite3_value**, sqlite3_int64*) {
    return SQLITE_READONLY;
  };
  return module;
}

// Judged by the text, since a statement may call several functions.
bool MayHoldSecret(sqlite3_stmt* statement, const Functions& functions) {
  const char* sql = sqlite3_sql(statement);
  return sql == nullptr ||
         std::any_of(functions.writers.begin(), functions.writers.end(), [&](const auto& writer) {
           return writer.secret_statement &&
                  strcasestr(sql, writer.declaration.name.c_str()) != nullptr;
         });
}

}  // namespace

void Transaction::Register() {
  static const sqlite3_module module = AnchorModule();
  CreateModule(session_, std::string(kAnchor), module);
}

bool Transaction::open() { return session_.has_vault() && session_.database().draft() != nullptr; }

void Transaction::Begin() {
  if (open()) return;
  session_.RequireWritable("writing");
  session_.database().Begin(session_.BusyTimeout());
}

void Transaction::Anchor() {
  Begin();
  anchored_ = true;
}

void Transaction::Join() {
  if (anchored_) return;
  RunSql(session_.connection(), fmt::format("INSERT INTO main.{} SELECT 0 WHERE 0", kAnchor));
  // With a table of that name in the way, the insert would not have come to us.
  if (!anchored_)
    Fail(Code::kInvalid, "the name {} is ours; rename the table that has it", kAnchor);
}

void Transaction::Sync(const sqlite3_vtab* table) {
  if (!open()) return;
  Database& database = session_.database();
  // A COMMIT that SQLite had put off is being tried again, and the notes may have changed since.
  if (!synced_.insert(table).second) {
    synced_ = {table};
    database.Revert(*database.draft());
  }
  database.Prepare(session_.signature());
}

void Transaction::Commit() {
  if (open()) {
    Database& database = session_.database();
    const int64_t commits = database.commit_count();
    database.Commit();
    if (database.commit_count() != commits) session_.signature().summary.clear();
  }
  End();
}

void Transaction::Rollback() {
  End();
  if (!open()) return;
  const Draft abandoned = *session_.database().draft();
  session_.database().Rollback();
  FollowBack(abandoned.now, abandoned.start);
}

// SQLite rolls back the tables that were made again, but not their modules.
void Transaction::FollowBack(const Snapshot& abandoned, const Snapshot& restored) {
  if (abandoned.shared_catalog() != restored.shared_catalog()) {
    session_.registry().FollowModules(restored.schema());
  }
}

void Transaction::End() {
  anchored_ = false;
  synced_.clear();
  savepoints_.clear();
  statement_.reset();
}

// A table that joins late is told of the innermost savepoint again, which must stay as it was.
void Transaction::Savepoint(int level) {
  while (std::ssize(savepoints_) <= level) {
    savepoints_.push_back(open() ? std::optional(*session_.database().draft()) : std::nullopt);
  }
}

void Transaction::Release(int level) {
  if (level < std::ssize(savepoints_)) savepoints_.resize(static_cast<size_t>(std::max(level, 0)));
}

// The savepoint that began the transaction has the level -1.
void Transaction::RollbackTo(int level) {
  if (level >= std::ssize(savepoints_)) return;
  Release(level + 1);
  statement_.reset();
  if (!open()) return;
  Database& database = session_.database();
  const bool saved = level >= 0 && savepoints_.back();
  const Snapshot abandoned = database.draft()->now;
  database.Revert(saved ? *savepoints_.back() : Draft(database.draft()->start));
  FollowBack(abandoned, database.draft()->now);
}

void Transaction::BeforeDrop() {
  if (open()) Join();
}

void Transaction::BeforeRead() {
  sqlite3* connection = session_.connection();
  if (sqlite3_get_autocommit(connection) != 0 || open() || session_.database().held()) return;
  if (sqlite3_txn_state(connection, "main") == SQLITE_TXN_WRITE &&
      sqlite3_txn_state(connection, "temp") == SQLITE_TXN_WRITE && !session_.IsReadOnly()) {
    Join();
  }
}

std::string Transaction::SqlToRecord(sqlite3_stmt* statement) {
  if (session_.database().draft()->statements.size() + 4 > kMostStatementBytes) return "";
  if (statement == nullptr || MayHoldSecret(statement, session_.registry().functions())) return "";
  const std::unique_ptr<char, void (*)(void*)> sql(sqlite3_expanded_sql(statement), sqlite3_free);
  return sql ? std::string(CutUtf8(Trim(sql.get()), kMostStatementBytes)) : "";
}

void Transaction::WriteRow(const std::function<Operation(Edits&, const Snapshot&)>& step) {
  Database& database = session_.database();
  if (!open()) {
    // A table that was registered inside this transaction gets no xBegin, so it has read unguarded.
    const CommitId read = database.Read().head().commit;
    Join();
    if (database.draft()->start.head().commit != read) {
      Fail(Code::kBusy, "the vault changed while this statement read it; run it again");
    }
  }
  // UPDATE … FROM gets no savepoint, and OR FAIL keeps what came before, so we mark the start
  // ourselves. SQLite adds a statement's rows to this count as it ends, which one with RETURNING
  // may not have done before the next begins.
  sqlite3_stmt* handle = SteppedStatement(session_.connection(), true);
  const int64_t total_changes = sqlite3_total_changes64(session_.connection());
  if (!statement_ || statement_->handle != handle || statement_->total_changes != total_changes) {
    statement_ = {*database.draft(), handle, total_changes, SqlToRecord(handle)};
  }
  try {
    database.Apply([&](Edits& edits) {
      Operation operation = step(edits, statement_->start.now);
      if (edits.now() != edits.before()) operation.statement = statement_->sql;
      return operation;
    });
    if (database.draft()->steps != statement_->start.steps) statement_->sql.clear();
  } catch (const Error& error) {
    const bool ignored = error.code() == Code::kConstraint &&
                         sqlite3_vtab_on_conflict(session_.connection()) == SQLITE_IGNORE;
    if (ignored && database.draft()->steps != statement_->start.steps) throw;
    database.Revert(std::exchange(statement_, std::nullopt)->start);
    throw;
  }
}

Json Transaction::CallFunction(const Call& call, const std::function<Operation(Edits&)>& step) {
  sqlite3* connection = session_.connection();
  const bool outermost = sqlite3_get_autocommit(connection) != 0;
  const int64_t commits = session_.database().commit_count();
  const int64_t last_rowid = sqlite3_last_insert_rowid(connection);
  if (!TrySql(connection, "SAVEPOINT datanotes")) {
    Fail(Code::kInvalid, "call it as a bare SELECT, outside any statement that writes ({})",
         sqlite3_errmsg(connection));
  }
  Json answer;
  try {
    answer = RunCall(call, step, outermost);
    RunSql(connection, "RELEASE datanotes");
  } catch (...) {
    if (!TrySql(connection, "ROLLBACK TO datanotes; RELEASE datanotes") && outermost) {
      TrySql(connection, "ROLLBACK");
    }
    throw;
  }
  sqlite3_set_last_insert_rowid(connection, last_rowid);
  const Database& database = session_.database();
  for (const char* field : {"commits", "migration_id"}) {
    if (database.commit_count() != commits && !call.bare_answer &&
        database.last_commit().contains(field)) {
      answer[field] = database.last_commit()[field];
    }
  }
  return answer;
}

Json Transaction::RunCall(const Call& call, const std::function<Operation(Edits&)>& step,
                          bool outermost) {
  Join();
  statement_.reset();
  Database& database = session_.database();
  const Snapshot before = database.draft()->now;
  Json answer = Json::object();
  database.Apply([&](Edits& edits) {
    Operation operation = step(edits);
    operation.statement = SqlToRecord(SteppedStatement(session_.connection(), false));
    if (!call.bare_answer) {
      answer = DescribeChanges(operation.op, before, edits.now(), edits.changed());
    }
    if (call.dry_run) answer["dry_run"] = true;
    answer.update(operation.answer);
    return operation;
  });
  const Draft& draft = *database.draft();
  if (call.dry_run) {
    if (outermost) EnforceAtCommit(draft.start, draft.now, draft.loose_ends);
    RunSql(session_.connection(), "ROLLBACK TO datanotes");
  } else if (draft.now.shared_catalog() != before.shared_catalog()) {
    session_.registry().Follow(draft.now.schema());
  }
  return answer;
}

}  // namespace datanotes
