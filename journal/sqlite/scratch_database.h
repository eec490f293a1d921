#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "vault/note/value.h"

struct sqlite3;

namespace datanotes {

// An empty SQLite database in memory, which parses SQL and JSONB for us.
class ScratchDatabase {
 public:
  ScratchDatabase();

  // The rows of the first statement of `sql`. Throws kInvalid with SQLite's message. `blob` is its
  // parameter, if it has one.
  std::vector<std::vector<Value>> Query(const std::string& sql, std::string_view blob = {});

 private:
  void Require(bool succeeded) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace datanotes
