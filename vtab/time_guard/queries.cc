// TimeFlow: WITH, compound and simple SELECTs, and their result columns.

#include <fmt/core.h>

#include <string>
#include <utility>

#include "vtab/time_guard/time_flow.h"

namespace datanotes {
namespace {

constexpr int kMaxQueryDepth = 200;
// A common table is read again wherever it is named, which a chain of them can make very often.
constexpr int kMaxQueries = 100'000;

bool StartsClause(Tokens tokens, size_t index) {
  const Token& token = tokens[index];
  // FROM is also part of IS DISTINCT FROM, and WINDOW may be a name.
  if (token.Is("from")) return !At(tokens, index - 1).Is("distinct");
  if (token.Is("window")) return At(tokens, index + 1).IsName() && At(tokens, index + 2).Is("as");
  return token.IsAny({"set", "where", "group", "having", "order", "limit", "returning"});
}

// The number of tokens at the end of a result column that give it a name.
size_t AliasLength(Tokens tokens) {
  if (tokens.size() < 2 || !tokens.back().IsName()) return 0;
  const Token& before = tokens[tokens.size() - 2];
  if (before.Is("as")) return 2;
  return before.EndsOperand() && !tokens.back().IsAny({"isnull", "notnull", "null"}) ? 1 : 0;
}

void AddStarred(const Scope& scope, std::string_view table, FlowColumns& results) {
  for (const FromItem& item : scope.items) {
    if (!table.empty() && table != item.name) continue;
    for (const FlowColumn& column : item.columns) {
      if (!column.starred || (column.merged && table.empty())) continue;
      results.push_back({.name = column.name, .scans = column.scans, .named = column.named});
    }
  }
}

// Columns meet by position. If we have miscounted them, any may meet any.
void Stack(FlowColumns& columns, const FlowColumns& more) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns.size() == more.size()) {
      columns[i].scans.insert(more[i].scans.begin(), more[i].scans.end());
      continue;
    }
    for (const FlowColumn& any : more) columns[i].scans.insert(any.scans.begin(), any.scans.end());
  }
}

}  // namespace

bool TimeFlow::IsQuery(Tokens tokens) { return At(tokens, 0).IsAny({"select", "values", "with"}); }

TimeFlow::Clauses TimeFlow::SplitClauses(Tokens tokens) {
  Clauses clauses;
  for (size_t index = tokens.size(); index-- > 0;) {
    if (!StartsClause(tokens, index)) continue;
    const Token& keyword = tokens[index];
    const Tokens clause = From(tokens, index + 1);
    if (keyword.Is("from")) {
      clauses.from = clause;
    } else if (keyword.Is("where")) {
      clauses.where = clause;
    } else if (keyword.Is("having")) {
      clauses.having = clause;
    } else if (keyword.Is("window")) {
      clauses.window = clause;
    } else if (keyword.Is("set")) {
      clauses.set = clause;
    } else if (keyword.Is("group")) {
      clauses.group = From(clause, 1);
    } else if (keyword.Is("order")) {
      clauses.order = From(clause, 1);
    } else {
      clauses.listings.push_back(clause);
    }
    tokens = tokens.first(index);
  }
  clauses.head = tokens;
  return clauses;
}

Tokens TimeFlow::ReadWith(Tokens tokens, CommonTables& common) {
  if (!At(tokens, 0).Is("with")) return tokens;
  if (At(tokens, 1).Is("recursive")) tokens = From(tokens, 1);
  do {
    tokens = From(tokens, 1);
    size_t body = IndexOf(tokens, {"as"}) + 1;
    while (At(tokens, body).IsAny({"not", "materialized"})) ++body;
    if (!At(tokens, body).IsGroup()) throw UnclearSql();
    common.entries.push_back(
        {.name = tokens[0].text, .columns = tokens[1].children, .query = tokens[body].children});
    tokens = From(tokens, body + 1);
  } while (At(tokens, 0).Is(","));
  return tokens;
}

FlowColumns TimeFlow::Renamed(FlowColumns columns, Tokens names) {
  if (names.empty()) return columns;
  FlowColumns renamed;
  for (const Tokens name : SplitAt(names, {","})) renamed.push_back({.name = At(name, 0).text});
  Stack(renamed, columns);
  return renamed;
}

FlowColumns TimeFlow::ReadQuery(Tokens tokens, Scope scope) {
  if (++depth_ > kMaxQueryDepth || ++queries_ > kMaxQueries) throw UnclearSql();
  CommonTables common{.outer = scope.common};
  scope.common = &common;
  tokens = ReadWith(tokens, common);
  const std::vector<Tokens> arms = SplitAt(tokens, {"union", "intersect", "except"});
  if (arms.empty()) throw UnclearSql();
  scope.shows = scope.shows && (follows_time_ || arms.size() == 1);
  FlowColumns columns = ReadSelect(arms.front(), scope);
  for (const Tokens arm : std::span(arms).subspan(1)) {
    const FlowColumns more = ReadSelect(From(arm, At(arm, 0).Is("all") ? 1 : 0), scope);
    if (more.size() != columns.size()) Stack(columns, {{.scans = ScansOf(columns)}});
    Stack(columns, more);
  }
  if (arms.size() > 1) {
    NoteUse(uses_.equated, ScansOf(columns));
    if (HasWord(tokens, {"order"})) NoteUse(uses_.sorted, ScansOf(columns));
  }
  // These two compare whole rows.
  if (HasWord(tokens, {"intersect", "except"})) Test(ScansOf(columns));
  --depth_;
  return columns;
}

FlowColumns TimeFlow::ReadSelect(Tokens tokens, Scope scope) {
  if (At(tokens, 0).Is("values")) {
    FlowColumns columns(SplitAt(At(tokens, 1).children, {","}).size(),
                        {.scans = ReadValue(From(tokens, 1), scope)});
    for (size_t i = 0; i < columns.size(); ++i) columns[i].name = fmt::format("column{}", i + 1);
    return columns;
  }
  if (!At(tokens, 0).Is("select")) throw UnclearSql();
  const Clauses clauses = SplitClauses(From(tokens, 1));
  ReadFrom(clauses.from, scope);
  for (const FromItem& item : scope.items) {
    if (!item.scan || item.outer || item.opaque) continue;
    sites_.push_back(
        {*item.scan, item.spelling, clauses.from, clauses.where, scope.items.size() > 1});
  }
  for (const Tokens window : SplitAt(clauses.window, {","})) {
    scope.aliases.push_back(
        {.name = At(window, 0).text, .scans = ReadWindow(At(window, 2).children, scope)});
  }
  const bool quantified = At(clauses.head, 0).IsAny({"distinct", "all"});
  // GROUP BY can name a result by its alias or its number.
  const bool shows =
      std::exchange(scope.shows, scope.shows && follows_time_ && clauses.group.empty());
  FlowColumns results = ReadResults(From(clauses.head, quantified ? 1 : 0), scope);
  if (!shows) NoteUse(uses_.stored, ScansOf(results));
  if (At(clauses.head, 0).Is("distinct")) NoteUse(uses_.equated, ScansOf(results));
  ReadClauses(clauses, scope, results);
  return results;
}

FlowColumns TimeFlow::ReadResults(Tokens tokens, Scope& scope) {
  FlowColumns results;
  FlowColumns aliases;
  for (const Tokens result : SplitAt(tokens, {","})) {
    if (result.empty()) throw UnclearSql();
    if (result.back().Is("*")) {
      AddStarred(scope, At(result, result.size() - 3).text, results);
      continue;
    }
    const size_t alias = AliasLength(result);
    const bool named = alias > 0 || ReadColumnReference(result).length == result.size();
    results.push_back({.name = named ? result.back().text : LowerSqlName(SourceOf(result)),
                       .scans = ReadValue(result.first(result.size() - alias), scope, scope.shows),
                       .named = named});
    if (alias > 0) aliases.push_back(results.back());
  }
  scope.aliases.insert(scope.aliases.end(), aliases.begin(), aliases.end());
  return results;
}

void TimeFlow::ReadClauses(const Clauses& clauses, Scope& scope, const FlowColumns& results) {
  ReadJoinConditions(scope);
  ReadCondition(clauses.where, scope);
  Test(ReadValue(clauses.having, scope));
  for (const Tokens assignment : SplitAt(clauses.set, {","})) {
    ReadValue(From(assignment, IndexOf(assignment, {"=", "=="}) + 1), scope);
  }
  for (const Tokens keys : {clauses.group, clauses.order}) {
    for (const Tokens key : SplitAt(keys, {","})) {
      NoteUse(uses_.sorted, ReadValue(key, scope));
      for (size_t i = 0; At(key, 0).kind == Token::Kind::kValue && i < results.size(); ++i) {
        if (key[0].source == std::to_string(i + 1)) NoteUse(uses_.sorted, results[i].scans);
      }
    }
  }
  for (const Tokens listing : clauses.listings) ReadValue(listing, scope);
}

}  // namespace datanotes
