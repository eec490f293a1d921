#pragma once

#include <string>

#include "base/json.h"
#include "journal/draft/edits.h"

namespace datanotes {

// Refuses a filter that does not compile. Edits::Finish refuses one that rows break.
Operation AddConstraint(Edits& edits, const Table& table, const std::string& name,
                        const Json& check);

// Its hint goes with it.
Operation DropConstraint(Edits& edits, const Table& table, const std::string& name);

}  // namespace datanotes
