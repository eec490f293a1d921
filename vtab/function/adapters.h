#pragma once

#include "vtab/function/function.h"
#include "vtab/host/registry.h"

// The adapters between SQLite and `functions`, which must outlive `modules`.
namespace datanotes {

void AddScalars(const Functions& functions, Modules& modules);
void AddTableFunctionModules(const Functions& functions, Modules& modules);

}  // namespace datanotes
