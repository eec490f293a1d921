// TimeFlow: whole statements, and the views and triggers that they reach.

#include <algorithm>
#include <utility>

#include "vtab/hidden_use/time_flow.h"

namespace datanotes {
namespace {

// Outside temp, a view or trigger sees only its own schema.
Scope ScopeOf(const HostObject& program) {
  return {.schema = program.schema == "temp" ? "" : program.schema};
}

}  // namespace

TimeFlow::Verdict TimeFlow::Judge(Tokens statement) {
  ReadStatement(statement.first(IndexOf(statement, {";"})), {});
  Scans pinned;
  const auto settled = [&](const Scans& scans) {
    return std::includes(pinned.begin(), pinned.end(), scans.begin(), scans.end());
  };
  for (bool grew = true; grew;) {
    grew = false;
    for (const Pin& pin : pins_) {
      if (settled(pin.needs) && pinned.insert(pin.scan).second) grew = true;
    }
  }
  if (!settled(tested_)) return Verdict::kHarmful;
  return pinned.size() < scan_count_ ? Verdict::kHarmless : Verdict::kNoPresentScan;
}

void TimeFlow::ReadStatement(Tokens tokens, Scope scope) {
  if (At(tokens, 0).Is("create")) tokens = From(tokens, IndexOf(tokens, {"as"}) + 1);
  CommonTables common;
  scope.common = &common;
  tokens = ReadWith(tokens, common);
  if (IsQuery(tokens)) {
    ReadQuery(tokens, std::move(scope));
  } else if (At(tokens, 0).IsAny({"insert", "replace", "update", "delete"})) {
    ReadWrite(tokens, scope);
  }
}

void TimeFlow::ReadWrite(Tokens tokens, Scope& scope) {
  const bool inserts = tokens[0].IsAny({"insert", "replace"});
  tokens = From(tokens, At(tokens, 1).Is("or") ? 3 : 1);
  if (At(tokens, 0).IsAny({"into", "from"})) tokens = From(tokens, 1);
  const TableName target = ReadTableName(tokens, scope);
  ReadTriggersOn(target.name);
  tokens = From(tokens, target.length);
  std::string alias = target.name;
  if (At(tokens, 0).Is("as")) {
    alias = At(tokens, 1).text;
    tokens = From(tokens, 2);
  }
  if (inserts) {
    ReadInsert(tokens, scope);
    return;
  }
  scope.items.push_back(ReadStoredItem(target));
  scope.items.back().name = alias;
  const Clauses clauses = SplitClauses(tokens);
  ReadFrom(clauses.from, scope);
  ReadClauses(clauses, scope);
}

void TimeFlow::ReadInsert(Tokens tokens, Scope& scope) {
  if (At(tokens, 0).IsGroup()) tokens = From(tokens, 1);
  size_t end = 0;
  while (end < tokens.size() && !tokens[end].Is("returning") &&
         !(tokens[end].Is("on") && At(tokens, end + 1).Is("conflict"))) {
    ++end;
  }
  if (IsQuery(tokens)) ReadQuery(tokens.first(end), scope);
  // An upsert may have conditions.
  Test(ReadValue(From(tokens, end), scope));
}

void TimeFlow::ReadTriggersOn(const std::string& table) {
  if (host_.programs().empty() || !written_.insert(table).second) return;
  for (const HostObject& trigger : host_.programs()) {
    if (trigger.type != "trigger" || trigger.table != table) continue;
    const Tokens tokens = Keep(trigger.sql);
    // BEGIN may also be a name, but no name is followed by a statement.
    const auto begin = std::adjacent_find(tokens.begin(), tokens.end(), [](auto& a, auto& b) {
      return a.Is("begin") &&
             b.IsAny({"select", "values", "with", "insert", "replace", "update", "delete"});
    });
    const Tokens head(tokens.begin(), begin);
    Scope scope = ScopeOf(trigger);
    ReadCondition(From(head, IndexOf(head, {"when"}) + 1), scope);
    for (const Tokens step : SplitAt(From(tokens, head.size() + 1), {";"})) {
      ReadStatement(step, scope);
    }
  }
  // A foreign key's action writes to the table that declares it.
  for (const HostObject& child : host_.Tables()) {
    const std::string sql = LowerSqlName(child.sql);
    if (sql.find(table, sql.find("references")) != std::string::npos) ReadTriggersOn(child.name);
  }
}

FlowColumns TimeFlow::ReadView(const HostObject& view) {
  const Tokens tokens = Keep(view.sql);
  const size_t as = IndexOf(tokens, {"as"});
  return Renamed(ReadQuery(From(tokens, as + 1), ScopeOf(view)), At(tokens, as - 1).children);
}

Tokens TimeFlow::Keep(std::string_view sql) { return kept_.emplace_back(Tokenize(sql)); }

}  // namespace datanotes
