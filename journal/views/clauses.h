#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "journal/views/relation.h"

// The clauses of a view that bring rows together.
namespace datanotes {

// A view's `join` does not multiply rows: it attaches to each the list of the rows that match it.
struct ViewJoin {
  const Table* table = nullptr;
  std::string matches;  // SQL for their identities, as a JSON list.
  ViewField field;      // Their paths and columns, as a JSON list under the join's alias.
};

// An inner join also restricts `left`. `owner` is the view's full name.
ViewJoin AddJoin(ViewBuilder& builder, std::string_view owner, const ViewQuery::Join& join,
                 Relation& left);

// One row for each group of `rows`: the `group_by` expressions of `query`, then its `aggregates`.
Relation GroupRows(ViewBuilder& builder, const ViewQuery& query, Relation rows,
                   const std::optional<ViewJoin>& join);

}  // namespace datanotes
