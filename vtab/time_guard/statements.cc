// TimeFlow: whole statements, and the views and triggers that they reach.

#include <algorithm>
#include <utility>

#include "vtab/time_guard/time_flow.h"

namespace datanotes {
namespace {

// Outside temp, a view or trigger sees only its own schema.
Scope ScopeOf(const HostObject& program) {
  return {.schema = program.schema == "temp" ? "" : program.schema};
}

}  // namespace

TimeFlow::Verdict TimeFlow::Judge(Tokens statement) {
  ReadStatement(statement.first(IndexOf(statement, {";"})), {.shows = true});
  const Scans pinned = Pinned();
  if (!std::ranges::includes(pinned, tested_)) return Verdict::kHarmful;
  return pinned.size() < scan_count_ ? Verdict::kHarmless : Verdict::kNoPresentScan;
}

std::optional<ColumnUses> TimeFlow::AddUses(Tokens statement) {
  follows_time_ = false;
  Judge(statement);
  NoteUse(uses_.equated, tested_);
  return scan_count_ > 0 ? std::optional(uses_) : std::nullopt;
}

Scans TimeFlow::Pinned() const {
  Scans pinned;
  for (bool grew = true; grew;) {
    grew = false;
    for (const Pin& pin : pins_) {
      if (std::ranges::includes(pinned, pin.needs) && pinned.insert(pin.scan).second) grew = true;
    }
  }
  return pinned;
}

void TimeFlow::ReadStatement(Tokens tokens, Scope scope) {
  if (At(tokens, 0).Is("create")) {
    tokens = From(tokens, IndexOf(tokens, {"as"}) + 1);
    scope.shows = false;
  }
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
  scope.shows = false;
  const bool inserts = tokens[0].IsAny({"insert", "replace"});
  tokens = From(tokens, At(tokens, 1).Is("or") ? 3 : 1);
  if (At(tokens, 0).IsAny({"into", "from"})) tokens = From(tokens, 1);
  const TableName target = ReadTableName(tokens, scope);
  tokens = From(tokens, target.length);
  std::string alias = target.name;
  if (At(tokens, 0).Is("as")) {
    alias = At(tokens, 1).text;
    tokens = From(tokens, 2);
  }
  if (inserts) {
    ReadTriggersOn(target.name);
    ReadInsert(tokens, scope);
    return;
  }
  scope.items.push_back(ReadStoredItem(target));
  scope.items.back().name = alias;
  ReadTriggersOn(target.name, scope.items.back().columns);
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

// `columns` are those of `old` and `new`, which for a view may hold a time.
void TimeFlow::ReadTriggersOn(const std::string& table, const FlowColumns& columns) {
  if (host_.programs().empty()) return;
  const bool read = !written_.insert(table).second;
  Scope rows{.items = {{.name = "old", .columns = columns}, {.name = "new", .columns = columns}}};
  for (const HostObject& trigger : host_.programs()) {
    if (trigger.type != "trigger" || trigger.table != table) continue;
    if (read) {  // With other rows, so we cannot say what it does with these.
      Test(ScansOf(columns));
      continue;
    }
    const Tokens tokens = Keep(trigger.sql);
    // BEGIN may also be a name, but no name is followed by a statement.
    const auto begin = std::adjacent_find(tokens.begin(), tokens.end(), [](auto& a, auto& b) {
      return a.Is("begin") &&
             b.IsAny({"select", "values", "with", "insert", "replace", "update", "delete"});
    });
    const Tokens head(tokens.begin(), begin);
    Scope scope = ScopeOf(trigger);
    scope.outer = &rows;
    ReadCondition(From(head, IndexOf(head, {"when"}) + 1), scope);
    for (const Tokens step : SplitAt(From(tokens, head.size() + 1), {";"})) {
      ReadStatement(step, scope);
    }
  }
  if (read) return;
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
