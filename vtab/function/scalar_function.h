#pragma once

#include "vtab/function/function.h"

// The one adapter between SQLite and the scalar functions. A declaration outlives its connections.
namespace datanotes {

void RegisterScalar(Session& session, const ScalarFunction& function);
void RegisterWriter(Session& session, const WritingFunction& function);

}  // namespace datanotes
