// TimeFlow: FROM clauses.

#include <algorithm>
#include <map>
#include <utility>

#include "vtab/time_guard/time_flow.h"

namespace datanotes {
namespace {

// The number of tokens at the end of `tokens` that say which kind of JOIN follows.
size_t JoinKindLength(Tokens tokens) {
  size_t length = 0;
  while (length + 1 < tokens.size() && !At(tokens, tokens.size() - length - 2).IsAny({".", "as"}) &&
         tokens[tokens.size() - length - 1].IsAny(
             {"natural", "left", "right", "full", "outer", "inner", "cross"})) {
    ++length;
  }
  return length;
}

}  // namespace

TimeFlow::TableName TimeFlow::ReadTableName(Tokens tokens, const Scope& scope) {
  if (!At(tokens, 0).IsName()) throw UnclearSql();
  if (At(tokens, 1).Is(".")) {
    return {.schema = tokens[0].text, .name = At(tokens, 2).text, .length = 3};
  }
  return {.schema = scope.schema, .name = tokens[0].text, .length = 1};
}

void TimeFlow::ReadFrom(Tokens tokens, Scope& scope) {
  bool has_right_join = false;
  Tokens kind;  // Of the join before the next item.
  while (!tokens.empty()) {
    const size_t end = IndexOf(tokens, {",", "join"});
    const size_t next_kind = At(tokens, end).Is("join") ? JoinKindLength(tokens.first(end)) : 0;
    const size_t first = scope.items.size();
    const Tokens rest = AddItem(tokens.first(end - next_kind), scope);
    const size_t on = IndexOf(rest, {"on", "using"});
    if (At(rest, on).Is("on")) {
      scope.items.back().on.push_back(From(rest, on + 1));
    } else if (on < rest.size() || HasWord(kind, {"natural"})) {
      ReadUsing(At(rest, on + 1).children, on == rest.size(), first, scope);
    }
    if (HasWord(kind, {"left"})) scope.items.back().outer = true;
    has_right_join = has_right_join || HasWord(kind, {"right", "full"});
    kind = tokens.first(end).last(next_kind);
    tokens = From(tokens, end + 1);
  }
  for (FromItem& item : scope.items) item.opaque = item.opaque || has_right_join;
}

// Answers with what follows the item's name or group.
Tokens TimeFlow::AddItem(Tokens tokens, Scope& scope) {
  const size_t first = scope.items.size();
  if (!At(tokens, 0).IsGroup()) {
    const TableName table = ReadTableName(tokens, scope);
    scope.items.push_back(ReadNamedItem(table, scope));
    scope.items.back().spelling = At(tokens, table.length - 1).source;
    tokens = From(tokens, table.length);
    if (At(tokens, 0).IsGroup()) scope.items.back().arguments = tokens[0].children;
  } else if (IsQuery(tokens[0].children)) {
    scope.items.push_back({.columns = ReadQuery(tokens[0].children, scope.Beside())});
  } else {
    ReadFrom(tokens[0].children, scope);
    if (scope.items.size() == first) throw UnclearSql();
    for (FromItem& item : std::span(scope.items).subspan(first)) item.opaque = true;
  }
  if (At(tokens, 0).IsGroup()) tokens = From(tokens, 1);
  if (At(tokens, 0).Is("as")) tokens = From(tokens, 1);
  if (!At(tokens, 0).IsName() || tokens[0].IsAny({"on", "using", "indexed", "not"})) return tokens;
  // Joins in brackets keep their own names under an alias, which an item has no room for.
  if (scope.items.size() > first + 1) throw UnclearSql();
  scope.items.back().name = tokens[0].text;
  scope.items.back().spelling = tokens[0].source;
  return tokens;
}

// The items from `first` on are the right side. `*` gives a joined column once.
void TimeFlow::ReadUsing(Tokens names, bool natural, size_t first, Scope& scope) {
  const std::span<FromItem> items(scope.items);
  const auto is_joined = [&](const FlowColumn& column) {
    const auto names_it = [&](const Token& name) { return name.text == column.name; };
    return natural ? column.starred : std::any_of(names.begin(), names.end(), names_it);
  };
  std::map<std::string_view, Scans> left;
  for (const FromItem& item : items.first(first)) {
    for (const FlowColumn& column : item.columns) {
      if (!column.named) Test(column.scans);
      if (is_joined(column)) left[column.name].insert(column.scans.begin(), column.scans.end());
    }
  }
  for (FromItem& item : items.subspan(first)) {
    for (FlowColumn& column : item.columns) {
      if (!column.named) Test(column.scans);
      const auto partner = left.find(column.name);
      if (partner == left.end() || !is_joined(column)) continue;
      Test(partner->second);
      Test(column.scans);
      column.merged = true;
    }
  }
}

// These may name any item and any alias, so they are read last.
void TimeFlow::ReadJoinConditions(Scope& scope) {
  for (FromItem& item : scope.items) {
    const size_t uses = item.uses;
    const Scans needs = ReadValue(item.arguments, scope);
    Test(needs);
    if (follows_time_ && item.scan && !item.arguments.empty()) {
      Test({*item.scan});
      if (!item.opaque && item.uses == uses) pins_.push_back({*item.scan, needs});
    }
    for (const Tokens on : item.on) {
      if (item.opaque) {
        Test(ReadValue(on, scope));
      } else {
        ReadCondition(on, scope, item.outer ? &item : nullptr);
      }
    }
  }
}

FromItem TimeFlow::ReadNamedItem(const TableName& table, const Scope& scope) {
  for (CommonTables* common = scope.common; common != nullptr && table.length == 1;
       common = common->outer) {
    for (CommonTables::Entry& entry : common->entries) {
      if (entry.name != table.name) continue;
      if (entry.open) {
        entry.recursive = true;
        return {.name = table.name, .columns = Renamed({}, entry.columns)};
      }
      entry.open = true;
      Scope inner = scope.Beside();
      inner.common = common;
      FlowColumns columns = Renamed(ReadQuery(entry.query, std::move(inner)), entry.columns);
      entry.open = false;
      // What it gives comes round again, to conditions that were read without it.
      if (entry.recursive) Test(ScansOf(columns));
      return {.name = table.name, .columns = std::move(columns)};
    }
  }
  return ReadStoredItem(table);
}

FromItem TimeFlow::ReadStoredItem(const TableName& table) {
  const HostObject* object = host_.Find(table.schema, table.name);
  FromItem item{.name = table.name};
  if (object != nullptr && object->type == "view") {
    item.columns = ReadView(*object);
    return item;
  }
  for (const HostColumn& column :
       host_.Columns(object != nullptr ? object->schema : "", table.name)) {
    item.columns.push_back({.name = column.name, .starred = !column.hidden});
  }
  const std::vector<std::string>& ours = columns_.table_names;
  if ((object != nullptr && object->type != "virtual") ||
      std::find(ours.begin(), ours.end(), table.name) == ours.end()) {
    return item;
  }
  item.scan = scan_count_++;
  for (FlowColumn& column : item.columns) {
    if (column.name == columns_.version || column.name == columns_.timestamp) {
      column.scans = {*item.scan};
    }
  }
  for (const char* rowid : {"rowid", "oid", "_rowid_"}) {
    item.columns.push_back({.name = rowid, .starred = false});
  }
  return item;
}

}  // namespace datanotes
