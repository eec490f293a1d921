#pragma once

#include <functional>
#include <string>

#include "journal/operations/tables/metastore_edit.h"
#include "journal/operations/tables/table_operations.h"
#include "vtab/function/arguments.h"

// The options by which a migration can run twice.
namespace datanotes {

// What `if_not_exists` and `replace` ask for. Throws if both are set.
IfExists IfExistsOf(const Arguments& arguments);

// Runs `make`, the step of the function `op` that makes the table `name`, as those options ask.
Operation MakeTable(Edits& edits, const Arguments& arguments, const std::string& op,
                    const QualifiedName& name, const std::function<Operation()>& make);

}  // namespace datanotes
