#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "journal/sqlite/connection.h"
#include "vault/note/value.h"

namespace datanotes {

// An ordinary SQLite database that is built aside, and takes its place whole or not at all.
class ExportFile {
 public:
  // Throws unless the absolute `path` is free or holds an earlier export. `timeout` is how long to
  // wait for another program that is using that.
  ExportFile(std::string path, std::chrono::milliseconds timeout);

  // Starts a table, or starts it again. `columns` and the `rules` after them are as in CREATE
  // TABLE. Each row has a cell for each column.
  void AddTable(const std::string& name, const std::vector<std::string>& columns,
                const std::vector<std::string>& rules = {});
  void AddRow(std::span<const Cell> cells);
  // Replaces the file's contents in one transaction, so other programs may keep it open.
  void Save();

 private:
  // Names the file in the failures of `body`.
  template <typename Body>
  void Writing(const Body& body) const;
  void CopyToDestination();

  std::string path_;
  std::chrono::milliseconds timeout_;
  Connection draft_{""};
  std::optional<Connection> destination_;  // Nullopt while there is no file.
  PreparedSql insert_;
};

}  // namespace datanotes
