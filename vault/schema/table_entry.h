#pragma once

#include <vector>

#include "vault/schema/bases.h"
#include "vault/schema/schema.h"
#include "vault/schema/setting.h"

// One entry of a `tables` map in the metastore, read in two passes since tables name each other.
namespace datanotes {

// Fills in `table`, which has its names and default folder and history. Answers with the item that
// declares each of its columns.
std::vector<Setting> ReadTable(const Setting& entry, const Bases& bases, Table& table);

// Resolves what the columns of `table` say of other columns and tables, once all are in `schema`.
void ConnectTable(Schema& schema, Table& table, const std::vector<Setting>& columns);

}  // namespace datanotes
