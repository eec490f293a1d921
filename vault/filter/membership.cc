#include "vault/filter/membership.h"

#include <fmt/core.h>

#include <cstddef>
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
  const std::vector<const Table*> tables = Matching(path, text);
  if (tables.empty()) return {};
  if (tables.size() == 1) return {.table = tables.front()};
  std::string others = tables[1]->full_name;
  for (size_t i = 2; i < tables.size(); ++i) others += " and " + tables[i]->full_name;
  return {.table = tables.front(),
          .problem = Problem{
              .code = std::string(kTwoTables),
              .message = fmt::format("it matches both {0} and {1}, and can be a row of only one; "
                                     "change the note or one of the tables, or add a key such as "
                                     "'table: {0}'",
                                     tables.front()->full_name, others),
              .line = 1}};
}

std::vector<const Table*> Membership::Matching(std::string_view path, std::string_view text) const {
  const Content content(text);
  std::vector<const Table*> tables = PossibleTables(schema_, path, "");
  std::erase_if(tables, [&](const Table* table) {
    return table->selects() && !selectors_[table->index].Matches(content);
  });
  return tables;
}

}  // namespace datanotes
