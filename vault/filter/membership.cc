#include "vault/filter/membership.h"

#include <fmt/core.h>

#include <string>

#include "base/error.h"
#include "vault/schema/reading.h"

namespace datanotes {

Membership::Membership(const Schema& schema) : schema_(schema) {
  if (schema.selecting.empty()) return;
  selectors_.reserve(schema.tables.size());
  for (const Table& table : schema.tables) {
    try {
      selectors_.emplace_back(table.tag, table.where);
    } catch (const Error& error) {
      Fail(error.code(), "{}:{}: in table '{}', {}", schema.path, table.selector_line, table.name,
           error.what());
    }
  }
}

Membership::Answer Membership::Of(std::string_view path, std::string_view claim,
                                  std::string_view text) const {
  if (selectors_.empty() || !claim.empty()) return {.table = TableOf(schema_, path, claim)};
  const Content content(text);
  Answer answer;
  for (const Table* table : PossibleTables(schema_, path, claim)) {
    if (table->selects() && !selectors_[table->index].Matches(content)) continue;
    if (answer.table == nullptr) {
      answer.table = table;
      continue;
    }
    answer.problem = Problem{
        .code = std::string(kTwoTables),
        .message = fmt::format("it matches both {0} and {1}, and can be a row of only one; change "
                               "the note or one of the tables, or add 'table: {0}' or 'table: {1}'",
                               answer.table->full_name, table->full_name),
        .line = 1,
        .claim = table->full_name};
    break;
  }
  return answer;
}

}  // namespace datanotes
