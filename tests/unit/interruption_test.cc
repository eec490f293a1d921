// Stops each kind of write at each point where its host can, and then finds the connection as it
// was.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sqlite3.h>

#include <chrono>
#include <climits>
#include <cstdlib>
#include <memory>
#include <ostream>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/progress.h"
#include "tests/unit/disk/scratch.h"
#include "tests/unit/disk/stage.h"
#include "tests/unit/disk/sweep.h"

namespace datanotes {
namespace {

enum class Means {
  kInterruptBetweenSteps,  // Of any statement, ours too.
  kInterruptInLongWork,    // At each statement's start and each CheckInterrupt.
  kProgressHandler,
  kAuthorizer,
  kNoMemory,
};

// Trouble that strikes at one of this thread's chances, and perhaps at all that follow.
struct Strike {
  int chances_left = -1;
  bool lasts = false;
  bool struck = false;

  bool Now() {
    if (struck) return lasts;
    return struck = chances_left-- == 0;
  }
};

thread_local Strike strike;
thread_local bool memory_may_fail = false;

// Puts an allocator that can fail under SQLite, which takes one only while it is shut down.
void InstallFailingMemory() {
  static sqlite3_mem_methods real;
  if (real.xMalloc != nullptr) return;
  sqlite3_shutdown();
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real);
  sqlite3_mem_methods failing = real;
  failing.xMalloc = [](int size) {
    return memory_may_fail && strike.Now() ? nullptr : real.xMalloc(size);
  };
  failing.xRealloc = [](void* old, int size) {
    return memory_may_fail && strike.Now() ? nullptr : real.xRealloc(old, size);
  };
  ASSERT_EQ(sqlite3_config(SQLITE_CONFIG_MALLOC, &failing), SQLITE_OK);
  ASSERT_EQ(sqlite3_initialize(), SQLITE_OK);
}

int InterruptIfDue(void* connection) {
  if (strike.Now()) sqlite3_interrupt(static_cast<sqlite3*>(connection));
  return 0;
}

// While it lives, `means` strikes the connection.
class Trouble {
 public:
  Trouble(sqlite3* connection, Means means) : connection_(connection) {
    check_period =
        means == Means::kInterruptInLongWork ? std::chrono::hours(0) : std::chrono::hours(1);
    switch (means) {
      case Means::kInterruptBetweenSteps:
        sqlite3_progress_handler(connection, 1, InterruptIfDue, connection);
        break;
      case Means::kInterruptInLongWork:
        sqlite3_trace_v2(
            connection, SQLITE_TRACE_STMT,
            [](unsigned, void* host, void*, void*) { return InterruptIfDue(host); }, connection);
        break;
      case Means::kProgressHandler:
        sqlite3_progress_handler(
            connection, 1, [](void*) { return strike.Now() ? 1 : 0; }, nullptr);
        break;
      case Means::kAuthorizer:
        sqlite3_set_authorizer(
            connection,
            [](void*, int, const char*, const char*, const char*, const char*) {
              return strike.Now() ? SQLITE_DENY : SQLITE_OK;
            },
            nullptr);
        break;
      case Means::kNoMemory:
        memory_may_fail = true;
        break;
    }
  }
  ~Trouble() {
    memory_may_fail = false;
    sqlite3_progress_handler(connection_, 0, nullptr, nullptr);
    sqlite3_trace_v2(connection_, 0, nullptr, nullptr);
    sqlite3_set_authorizer(connection_, nullptr, nullptr);
    check_period = usual_period_;
  }
  Trouble(const Trouble&) = delete;
  Trouble& operator=(const Trouble&) = delete;

 private:
  sqlite3* connection_;
  std::chrono::milliseconds usual_period_ = check_period;
};

struct Write {
  std::string name;
  std::string sql;
  bool joins = true;  // It may run in a transaction.
  std::string ends;   // The transaction that it ends.
};

std::ostream& operator<<(std::ostream& stream, const Write& write) { return stream << write.name; }

std::vector<Write> AllWrites() {
  return {
      {"Insert", "INSERT INTO film(title) VALUES ('Tabu'), ('Sunrise')"},
      {"Update", "UPDATE film SET rating = 5"},
      {"UpdateFrom", "UPDATE film SET rating = n FROM (SELECT 5 AS n)"},
      {"UpdateOfNotes", "UPDATE list_notes SET body = 'Seen.' WHERE name = 'Faust'"},
      {"Delete", "DELETE FROM film"},
      {"Read", "SELECT count(*) FROM film"},
      {"CreateTable", "SELECT create_table('actor', 'name TEXT')"},
      {"AdoptRows", "SELECT adopt_rows('Books', 'book')"},
      {"AlterTable", R"(SELECT alter_table('film', '{"name": "movie"}'))"},
      {"DropTable", "SELECT drop_table('film')"},
      {"ConfigureDatabase", R"(SELECT configure_database('{"timezone": "UTC"}'))"},
      {"AddColumn", "SELECT add_column('film', 'year INT')"},
      {"AlterColumn", R"(SELECT alter_column('film', 'rating', '{"max": 9}'))"},
      {"RenameColumn", "SELECT rename_column('film', 'rating', 'stars')"},
      {"DryRun", R"(SELECT rename_column('film', 'rating', 'stars', '{"dry_run": true}'))"},
      {"DropColumn", "SELECT drop_column('film', 'seen')"},
      {"AddConstraint", R"(SELECT add_constraint('film', 'few', '{"rating": {"lte": 8}}'))"},
      {"DropConstraint", "SELECT drop_constraint('film', 'some')"},
      {"CloneTable", "SELECT clone_table('film', 'copy')"},
      {"RestoreTable", "SELECT restore_table('film', 1)"},
      {"UndoMigration",
       "SELECT undo_migration((SELECT migration_id FROM describe_history('film') LIMIT 1))"},
      {"CreateWebhook", R"(SELECT create_webhook('http://127.0.0.1:9/', '{"tables": ["idle"]}'))"},
      {"DeleteWebhook", "SELECT delete_webhook((SELECT min(id) FROM list_webhooks))"},
      {"VacuumTable", "SELECT vacuum_table('film', 2)", false},
      {"Publish", "SELECT datanotes_publish()", false},
      {"Commit", "COMMIT", false, "BEGIN; UPDATE film SET rating = 5; INSERT INTO own VALUES (1)"},
      {"Release", "RELEASE s", false, "SAVEPOINT s; SELECT add_column('film', 'year INT')"},
  };
}

enum class Place { kAutocommit, kTransaction, kSavepoint };

// No row of `idle` is ever written, so its webhooks have nothing to send.
constexpr const char* kSetUp = R"(
  SELECT create_table('film', 'title TEXT, rating INT, seen DATE');
  INSERT INTO film VALUES ('Faust', 1, '2026-01-01');
  SELECT add_constraint('film', 'some', '{"rating": {"gte": 0}}');
  INSERT INTO film VALUES ('Nosferatu', 2, NULL);
  SELECT create_table('log', 'title TEXT'), create_table('idle', 'title TEXT');
  SELECT create_webhook('http://127.0.0.1:9/first', '{"tables": ["idle"]}');
  CREATE TABLE own(a))";

// A vault, and a connection to it on a database file.
class Host {
 public:
  Host() {
    InstallFailingMemory();
    setenv("DATANOTES_HOME", (scratch_ / "home").c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
    scratch_.Write("vault/Books/Emma.md", "---\nyear: 1815\n---\n");
    Open();
    MustRun(kSetUp);
    connection_.reset();
    start_ = scratch_.ReadTree();
    Open();
  }

  void Reset() {
    connection_.reset();
    scratch_.Become(start_);
    Open();
  }

  sqlite3* connection() const { return connection_.get(); }
  bool in_transaction() const { return sqlite3_get_autocommit(connection()) == 0; }
  std::string Note(const std::string& name) const {
    return scratch_.Read("vault/datanotes/main/public/" + name + ".md");
  }

  Answer Run(const std::string& sql) const { return RunOnHost(connection(), sql); }

  std::string MustRun(const std::string& sql) const {
    Answer answer = Run(sql);
    if (!answer.ok()) throw std::runtime_error(sql + ": " + answer.text);
    return std::move(answer.text);
  }

  // What the connection sees, through each name of a table, but for what differs from run to run.
  std::string Look() const {
    std::string sight = MustRun(
        "SELECT path, json_remove(properties, '$.id') AS p, body FROM list_notes "
        "WHERE path NOT LIKE '%/later%';"
        "SELECT table_name FROM list_tables; SELECT url FROM list_webhooks;"
        "SELECT count(*) FROM main.sqlite_master");
    for (const char* table : {"film", R"("main.public.film")", "movie", "copy"}) {
      for (const char* column : {"rating", "stars", "year"}) {
        const Answer rows = Run(fmt::format("SELECT {} FROM {}", column, table));
        if (rows.ok()) sight += fmt::format("{}.{}: {}", table, column, rows.text);
      }
    }
    return sight;
  }

 private:
  void Open() {
    connection_ = ConnectHost(scratch_ / "own.db");
    MustRun(fmt::format("SELECT datanotes_open('{}')", scratch_ / "vault"));
  }

  Scratch scratch_;
  std::shared_ptr<sqlite3> connection_;
  Tree start_;
};

class InterruptionTest : public testing::TestWithParam<Write> {
 protected:
  void SetUp() override {
    before_ = host_.Look();
    host_.MustRun(GetParam().ends + ";" + GetParam().sql);
    after_ = host_.Look();
    host_.Reset();
  }

  // Strikes at the chance `at`, checks the outcome, and gives the number of chances that passed.
  int Try(Place place, Means means, bool lasts, int at) {
    const Write& write = GetParam();
    const std::string earlier = fmt::format("later {}a", ++tries_);
    const std::string later = fmt::format("later {}b", tries_);
    if (place == Place::kTransaction) host_.MustRun("BEGIN;" + Insert(earlier));
    if (place == Place::kSavepoint) host_.MustRun("SAVEPOINT s");
    host_.MustRun(write.ends);

    Answer answer;
    strike = {.chances_left = at, .lasts = lasts};
    {
      const Trouble trouble(host_.connection(), means);
      answer = host_.Run(write.sql);
    }
    SCOPED_TRACE(fmt::format("place {}, means {}, {} chance {}: {}", static_cast<int>(place),
                             static_cast<int>(means), lasts ? "from" : "at", at, answer.text));
    EXPECT_TRUE(answer.ok() || strike.struck);
    // A transaction that the host began is the host's to end, once its end has failed.
    if (!write.ends.empty() && !answer.ok()) host_.Run("ROLLBACK");

    // SQLite itself may end a transaction for these two, and says so by the statement's failure.
    const bool may_end = answer.code == SQLITE_INTERRUPT || answer.code == SQLITE_NOMEM;
    const bool goes_on = place != Place::kAutocommit && (host_.in_transaction() || !may_end);
    EXPECT_EQ(host_.in_transaction(), goes_on);
    // SQLite then lets no table be registered, nor connect again.
    if (means == Means::kNoMemory || (means == Means::kAuthorizer && lasts))
      host_.MustRun("SELECT datanotes_open()");
    const std::string sight = host_.Look();
    const bool done = sight == after_ && (place == Place::kAutocommit || goes_on);
    // SQLite may still report an interrupt once the work is done.
    EXPECT_EQ(sight, answer.ok() || done ? after_ : before_);

    const bool taken_back = goes_on && done;
    if (taken_back) host_.MustRun("ROLLBACK");
    host_.MustRun(Insert(later) + (goes_on && !taken_back ? "COMMIT" : ""));
    EXPECT_NE(host_.Note("log/" + later), "");
    EXPECT_EQ(!host_.Note("log/" + earlier).empty(),
              place == Place::kTransaction && goes_on && !taken_back);
    constexpr int kTriesPerVault = 20;
    if ((done && !goes_on) || tries_ % kTriesPerVault == 0) host_.Reset();
    return at - strike.chances_left;
  }

  static std::string Insert(const std::string& title) {
    return fmt::format("INSERT INTO log(title) VALUES ('{}');", title);
  }

  Host host_;
  std::string before_;
  std::string after_;
  int tries_ = 0;
};

// Trying all the chances takes many minutes, so by default one statement and one function stand for
// the rest, of whose chances a few are tried, evenly spread.
int Stride(const Write& write, Place place, Means means, int chances) {
  constexpr int kFew = 4;
  if (std::getenv("DATANOTES_EVERY_POINT") != nullptr) return 1;  // NOLINT(concurrency-mt-unsafe)
  const bool stands_for_rest =
      write.name == "Insert" ||
      (write.name == "RenameColumn" && place == Place::kAutocommit && means != Means::kNoMemory);
  return stands_for_rest ? 1 : chances / kFew + 1;
}

TEST_P(InterruptionTest, LeavesTheConnectionAsItWas) {
  std::mt19937 chance(GTEST_FLAG_GET(random_seed));
  for (const Place place : {Place::kAutocommit, Place::kTransaction, Place::kSavepoint}) {
    if (place != Place::kAutocommit && !GetParam().joins) break;
    for (const Means means : {Means::kInterruptBetweenSteps, Means::kInterruptInLongWork,
                              Means::kProgressHandler, Means::kAuthorizer, Means::kNoMemory}) {
      const int chances = Try(place, means, false, INT_MAX);
      const int stride =
          Stride(GetParam(), place, means, chances) * static_cast<int>(Sweep::OneInSample());
      const bool may_last = means >= Means::kProgressHandler;
      for (int at = static_cast<int>(chance() % stride); at < chances; at += stride) {
        const bool lasts = may_last && chance() % 2 == 0;
        Try(place, means, lasts, at);
        if (may_last && stride == 1) Try(place, means, !lasts, at);
        if (HasFailure()) return;
      }
    }
  }
  RecordCount("tries", tries_);
}

INSTANTIATE_TEST_SUITE_P(Each, InterruptionTest, testing::ValuesIn(AllWrites()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace datanotes
