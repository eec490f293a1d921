#pragma once

#include <string>
#include <string_view>

#include "journal/views/relation.h"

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

}  // namespace datanotes
