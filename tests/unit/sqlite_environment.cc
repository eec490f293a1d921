// The extension reaches SQLite only through the table of routines that its host hands to the entry
// point. Here the tests are the host: this fills in that table before the first of them runs.
#define SQLITE_CORE  // So that this file alone calls the linked SQLite directly.

#include <gtest/gtest.h>
#include <sqlite3ext.h>

extern const sqlite3_api_routines* sqlite3_api;

namespace datanotes {
namespace {

int KeepRoutines(sqlite3* /*connection*/, char** /*message*/, const sqlite3_api_routines* api) {
  sqlite3_api = api;
  return SQLITE_OK;
}

class SqliteEnvironment : public testing::Environment {
 public:
  void SetUp() override {
    ASSERT_EQ(sqlite3_auto_extension(reinterpret_cast<void (*)()>(&KeepRoutines)), SQLITE_OK);
    sqlite3* connection = nullptr;
    ASSERT_EQ(sqlite3_open(":memory:", &connection), SQLITE_OK);
    sqlite3_close(connection);
    sqlite3_reset_auto_extension();
  }
};

[[maybe_unused]] const auto* const kSqlite =
    testing::AddGlobalTestEnvironment(new SqliteEnvironment);

}  // namespace
}  // namespace datanotes
