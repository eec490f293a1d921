#include "vtab/hidden_use/host_schema.h"

#include <fmt/core.h>

#include <memory>

#include "vault/error.h"
#include "vault/sql_tokens.h"

namespace datanotes {
namespace {

std::string QuotedForHost(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

// Each row of `sql`, as text.
std::vector<std::vector<std::string>> ReadHostRows(sqlite3* connection, const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  int result = sqlite3_prepare_v2(connection, sql.c_str(), -1, &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  std::vector<std::vector<std::string>> rows;
  while (statement != nullptr && (result = sqlite3_step(statement)) == SQLITE_ROW) {
    std::vector<std::string>& row = rows.emplace_back();
    for (int i = 0; i < sqlite3_column_count(statement); ++i) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, i));
      row.emplace_back(text != nullptr ? text : "");
    }
  }
  if (result != SQLITE_DONE) {
    Fail(result == SQLITE_INTERRUPT ? Code::kInterrupted : Code::kInvalid,
         "cannot read the connection's schema: {}", sqlite3_errmsg(connection));
  }
  return rows;
}

}  // namespace

HostSchema::HostSchema(sqlite3* connection) : connection_(connection) {
  for (const auto& row : ReadHostRows(connection, "PRAGMA database_list")) {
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
                    QuotedForHost(schema), types);
    for (auto& row : ReadHostRows(connection_, sql)) {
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
    const std::string sql =
        fmt::format("PRAGMA {}table_xinfo({})", schema.empty() ? "" : QuotedForHost(schema) + ".",
                    QuotedForHost(name));
    for (const auto& row : ReadHostRows(connection_, sql)) {
      place->second.push_back({.name = LowerSqlName(row.at(1)), .hidden = row.at(6) == "1"});
    }
  }
  return place->second;
}

}  // namespace datanotes
