#pragma once

#include <optional>

#include "journal/views/join.h"
#include "journal/views/relation.h"

namespace datanotes {

// One row for each group of `rows`: the `group_by` expressions of `query`, then its `aggregates`.
Relation GroupRows(ViewBuilder& builder, const ViewQuery& query, Relation rows,
                   const std::optional<ViewJoin>& join);

}  // namespace datanotes
