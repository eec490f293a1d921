#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "vault/note/value.h"
#include "vtab/host/host_sql.h"

namespace datanotes {

// An ordinary SQLite database that is built aside, and takes its place whole or not at all.
class ExportFile {
 public:
  // Throws unless the absolute `path` is free or holds an earlier export. `timeout` is how long to
  // wait for another program that is using that.
  ExportFile(std::filesystem::path path, std::chrono::milliseconds timeout);

  // Starts a table. `columns` are as in CREATE TABLE, and each row has that many cells.
  void AddTable(const std::string& name, std::span<const std::string> columns);
  void AddRow(std::span<const Cell> cells);
  // Replaces the file's contents in one transaction, so other programs may keep it open.
  void Save();

 private:
  struct Close {
    void operator()(sqlite3* connection) const { sqlite3_close(connection); }
  };
  using Handle = std::unique_ptr<sqlite3, Close>;

  Handle Open(const std::string& path) const;
  void Check(sqlite3* connection, bool succeeded) const;
  void CopyToDestination();

  std::filesystem::path path_;
  std::chrono::milliseconds timeout_;
  Handle draft_;
  Handle destination_;  // Null while there is no file.
  PreparedSql insert_;
};

}  // namespace datanotes
