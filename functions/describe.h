#pragma once

#include "vtab/function/function.h"

namespace datanotes {

// The reading half of the table family: what tables there are, and what a folder would be as one.
void AddDescribingFunctions(Functions& functions);

}  // namespace datanotes
