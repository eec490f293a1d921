#pragma once

#include "vtab/function/function.h"
#include "vtab/host/registry.h"

namespace datanotes {

// The one adapter between SQLite and the scalar functions, which must outlive `modules`.
void AddScalars(const Functions& functions, Modules& modules);

}  // namespace datanotes
