#include "journal/commit/table_events.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vault/schema/row_json.h"

namespace datanotes {
namespace {

Json ColumnChange(const Column& column, std::string_view change) {
  Json json = ColumnJson(column);
  json["change"] = change;
  return json;
}

// The dropped columns first, since another may have taken the name of one.
Json ColumnChanges(const Table* old, const Table& now, TableId table,
                   std::span<const ColumnRename> renames) {
  Json changes = Json::array();
  std::vector<const Column*> formerly(now.columns.size());
  for (const Column& column : old != nullptr ? old->columns : std::span<const Column>()) {
    if (const auto index = now.FindColumn(RenamedColumn(renames, table, column.name))) {
      formerly[*index] = &column;
    } else {
      changes.push_back(ColumnChange(column, "dropped"));
    }
  }
  for (size_t i = 0; i < now.columns.size(); ++i) {
    const Column& column = now.columns[i];
    if (formerly[i] == nullptr) {
      changes.push_back(ColumnChange(column, "added"));
    } else if (formerly[i]->name != column.name) {
      changes.push_back(ColumnChange(column, "renamed"));
      changes.back()["old_name"] = formerly[i]->name;
    } else if (formerly[i]->definition != column.definition) {
      changes.push_back(ColumnChange(column, "altered"));
    }
  }
  return changes;
}

}  // namespace

Json DescribeTableChanges(const Transition& transition, const LogEntry& entry) {
  const Catalog& before = transition.before.catalog();
  const Catalog& after = transition.after.catalog();
  Json changes = Json::array();
  const auto add = [&](TableId id, const Table& table, std::string_view change) -> Json& {
    Json json = {{"table_id", id}, {"table", table.full_name}, {"change", change}};
    const auto version = std::ranges::find(entry.versions, id, &Version::table);
    if (version != entry.versions.end()) json["version"] = version->number;
    changes.push_back(std::move(json));
    return changes.back();
  };
  for (const Table& table : before.schema().tables) {
    const TableId id = before.IdOf(table);
    if (after.Find(id) == nullptr) add(id, table, "dropped")["columns"] = Json::array();
  }
  for (const Table& table : after.schema().tables) {
    const TableId id = after.IdOf(table);
    const Table* old = before.Find(id);
    if (old != nullptr && old->definition_digest == table.definition_digest &&
        old->history == table.history) {
      continue;
    }
    const bool renamed = old != nullptr && old->full_name != table.full_name;
    Json& change = add(id, table, old == nullptr ? "made" : (renamed ? "renamed" : "altered"));
    if (renamed) change["old_table"] = old->full_name;
    change["columns"] = ColumnChanges(old, table, id, entry.renames);
  }
  return changes;
}

}  // namespace datanotes
