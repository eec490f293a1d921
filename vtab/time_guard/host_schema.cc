#include "vtab/time_guard/host_schema.h"

#include <fmt/core.h>

#include "journal/sqlite/sql.h"
#include "journal/sqlite/tokens.h"

namespace datanotes {

HostSchema::HostSchema(sqlite3* connection) : connection_(connection) {
  for (const auto& row : QuerySql(connection, "PRAGMA database_list")) {
    const std::string name = LowerSqlName(row.at(1));
    schemas_.insert(name == "temp" ? schemas_.begin() : schemas_.end(), name);
  }
  programs_ = ReadObjects("'view', 'trigger'");
}

std::vector<HostObject> HostSchema::ReadObjects(std::string_view types) const {
  std::vector<HostObject> objects;
  for (const std::string& schema : schemas_) {
    const std::string sql =
        fmt::format("SELECT type, name, tbl_name, sql FROM {}.sqlite_master WHERE type IN ({})",
                    QuoteName(schema), types);
    for (auto& row : QuerySql(connection_, sql)) {
      objects.push_back({.schema = schema,
                         .type = row[3].starts_with("CREATE VIRTUAL ") ? "virtual" : row[0],
                         .name = LowerSqlName(row[1]),
                         .table = LowerSqlName(row[2]),
                         .sql = std::move(row[3])});
    }
  }
  return objects;
}

const std::vector<HostObject>& HostSchema::Tables() {
  if (!tables_) tables_ = ReadObjects("'table'");
  return *tables_;
}

const HostObject* HostSchema::Find(std::string_view schema, std::string_view name) {
  for (const std::string& each : schemas_) {
    if (!schema.empty() && schema != each) continue;
    for (const std::vector<HostObject>* objects : {&Tables(), &programs()}) {
      for (const HostObject& object : *objects) {
        if (object.name == name && object.schema == each && object.type != "trigger")
          return &object;
      }
    }
  }
  return nullptr;
}

const std::vector<HostColumn>& HostSchema::Columns(const std::string& schema,
                                                   const std::string& name) {
  const auto [place, is_new] = columns_.try_emplace({schema, name});
  if (is_new) {
    const std::string sql = fmt::format(
        "PRAGMA {}table_xinfo({})", schema.empty() ? "" : QuoteName(schema) + ".", QuoteName(name));
    for (const auto& row : QuerySql(connection_, sql)) {
      place->second.push_back({.name = LowerSqlName(row.at(1)), .hidden = row.at(6) == "1"});
    }
  }
  return place->second;
}

}  // namespace datanotes
