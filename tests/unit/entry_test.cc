#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "journal/sqlite/api.h"

extern "C" int sqlite3_datanotes_init(sqlite3* connection, char** message,
                                      const sqlite3_api_routines* api);

namespace datanotes {
namespace {

TEST(Entry, RefusesAnOldSqliteNamingBothVersions) {
  const sqlite3_api_routines* real = sqlite3_api;
  sqlite3_api_routines old = *real;
  old.libversion_number = [] { return 3'037'002; };
  old.libversion = [] { return "3.37.2"; };
  sqlite3* connection = nullptr;
  ASSERT_EQ(sqlite3_open(":memory:", &connection), SQLITE_OK);

  char* message = nullptr;
  EXPECT_EQ(sqlite3_datanotes_init(connection, &message, &old), SQLITE_ERROR);
  sqlite3_api = real;

  EXPECT_THAT(message, testing::AllOf(testing::HasSubstr("3.38"), testing::HasSubstr("3.37.2")));
  sqlite3_free(message);
  sqlite3_close(connection);
}

}  // namespace
}  // namespace datanotes
