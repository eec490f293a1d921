#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "journal/sqlite/api.h"

namespace datanotes {

// One row of a sqlite_master. Names are in lower case.
struct HostObject {
  std::string schema;
  std::string type;  // "table", "virtual", "view" or "trigger".
  std::string name;
  std::string table;  // The one that a trigger is on.
  std::string sql;
};

struct HostColumn {
  std::string name;  // In lower case.
  bool hidden = false;
};

// What the host's connection has in its schemas, read as it is asked for. Names are given in lower
// case, and the schema "" searches as SQLite does. Throws if SQLite will not tell.
class HostSchema {
 public:
  explicit HostSchema(sqlite3* connection);

  // The views and triggers.
  const std::vector<HostObject>& programs() const { return programs_; }
  const std::vector<HostObject>& Tables();
  // A table or view. Null for a table-valued function.
  const HostObject* Find(std::string_view schema, std::string_view name);
  const std::vector<HostColumn>& Columns(const std::string& schema, const std::string& name);

 private:
  std::vector<HostObject> ReadObjects(std::string_view types) const;

  sqlite3* connection_;
  std::vector<std::string> schemas_;  // In the order of search.
  std::vector<HostObject> programs_;
  std::optional<std::vector<HostObject>> tables_;
  std::map<std::pair<std::string, std::string>, std::vector<HostColumn>> columns_;
};

}  // namespace datanotes
