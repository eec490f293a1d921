#pragma once

#include <memory>
#include <string>
#include <vector>

#include "vault/note/value.h"

struct sqlite3;

namespace datanotes {

// An empty SQLite database in memory, which parses SQL for us.
class ScratchDatabase {
 public:
  ScratchDatabase();

  // The rows of the first statement of `sql`. Throws kInvalid with SQLite's message.
  std::vector<std::vector<Value>> Query(const std::string& sql);

 private:
  void Require(bool succeeded) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace datanotes
