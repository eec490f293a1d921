#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "journal/history/table_history.h"
#include "vtab/function/function.h"

// The columns and rows of the functions that read history.
namespace datanotes {

std::vector<FunctionColumn> VersionColumns();
std::unique_ptr<Rows> VersionRows(const Snapshot& snapshot, VersionList versions,
                                  std::map<TableId, std::string> names);

std::vector<FunctionColumn> ChangeColumns();
std::unique_ptr<Rows> ChangeRows(const Snapshot& snapshot, Version start, int64_t end);

// One row for each state that `changes` brings.
std::vector<FunctionColumn> RowStateColumns();
std::unique_ptr<Rows> RowStateRows(const Snapshot& snapshot, ChangeList changes);

// Those of the commits `oldest` to `newest` that are migrations and have not expired.
std::vector<FunctionColumn> MigrationColumns();
std::unique_ptr<Rows> MigrationRows(const Snapshot& snapshot, CommitId oldest, CommitId newest);

}  // namespace datanotes
