#pragma once

#include <memory>

#include "vtab/function/function.h"

namespace datanotes {

// Calls `function` for a guest, which may ask about granted tables only, and gets of the rows what
// the columns' declarations share.
std::unique_ptr<Rows> GuestRows(Session& session, const TableFunction& function,
                                const Arguments& arguments, const Lookups& lookups);

}  // namespace datanotes
