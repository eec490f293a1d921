#pragma once

#include <string>

#include "journal/store/records.h"

namespace datanotes {

// The name that history gives to what a commit did: WRITE for insert_row, ADD CONSTRAINT for
// add_constraint.
std::string OperationName(const Commit& commit);

}  // namespace datanotes
