#pragma once

#include <string>
#include <vector>

#include "journal/items/item_kinds.h"
#include "vtab/function/layout.h"
#include "vtab/scan/terms.h"

namespace datanotes {

// In an `idxStr`, it ends the arguments and starts the ItemPlan.
inline constexpr char kItemPlanMark = '|';

// What xBestIndex settles for a list of items. Its fields count among the declared columns.
struct ItemPlan {
  ItemKind kind = ItemKind::kTags;
  std::vector<Term> terms;  // Their operands follow the arguments.
  std::vector<OrderTerm> order;
};

struct ItemEstimate {
  double rows = 0;
  double all_rows = 0;
};

// Takes the constraints and the order that the columns can serve, and appends them to `plan`.
ItemEstimate PlanItems(const FunctionTable& table, sqlite3_index_info& info, int arguments,
                       std::string& plan);

ItemPlan ParseItemPlan(const char* plan);

}  // namespace datanotes
