#pragma once

#include "vtab/function/function.h"

namespace datanotes {

// The one adapter between SQLite and the table-valued functions. A declaration outlives its
// connections. Registering it again has it learn the tables' columns anew.
void RegisterTableFunction(Session& session, const TableFunction& function);

}  // namespace datanotes
