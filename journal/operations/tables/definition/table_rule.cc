#include "journal/operations/tables/definition/table_rule.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "journal/operations/tables/metastore_edit.h"
#include "vault/schema/schema.h"

namespace datanotes {
namespace {

// Gathers each `table.` before a column, which would not survive a new name for the table.
void FindQualifiers(std::string_view table, Tokens tokens, std::vector<std::string_view>& found) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].IsName() && tokens[i].text == table && At(tokens, i + 1).Is(".")) {
      found.push_back(SourceOf(tokens.subspan(i, 2)));
    }
    FindQualifiers(table, tokens[i].children, found);
  }
}

const char* KindOfRule(std::string_view map) { return map == kKeyRules ? "key" : "CHECK"; }

std::string StemOfRule(std::string_view name) {
  constexpr size_t kLongestStem = 64;
  return UsableIdentifier(name).substr(0, kLongestStem);
}

TableRule RuleFromSql(std::string_view table, const std::string& text) {
  const std::vector<Token> all = Tokenize(text);
  const Tokens tokens = all;
  const Tokens inner = tokens.empty() ? Tokens() : tokens.back().children;
  if (tokens.size() == 2 && tokens[0].Is("unique")) return KeyFromSql(inner);
  if (tokens.size() == 3 && tokens[0].Is("primary") && tokens[1].Is("key")) {
    return {kKeyRules, kPrimaryKey, true, KeyFromSql(inner).value};
  }
  return CheckFromSql(table, tokens.size() == 2 && tokens[0].Is("check") ? inner : tokens);
}

}  // namespace

TableRule CheckFromSql(std::string_view table, Tokens expression) {
  const std::string_view source = SourceOf(expression);
  std::vector<std::string_view> qualifiers;
  FindQualifiers(table, expression, qualifiers);
  std::string sql(source);
  for (auto each = qualifiers.rbegin(); each != qualifiers.rend(); ++each) {
    sql.erase(static_cast<size_t>(each->data() - source.data()), each->size());
  }
  return {kSqlRules, CheckNameOf(table), false, sql};
}

TableRule KeyFromSql(Tokens columns) {
  TableRule rule{kKeyRules, "", false, Json::array()};
  for (const Tokens column : SplitAt(columns, {","})) {
    if (!At(column, 0).IsName() ||
        (column.size() > 1 && !column[1].IsAny({"asc", "desc", "collate"}))) {
      Fail(Code::kInvalid, "a key is a list of columns, as in UNIQUE (a, b), not '{}'",
           SourceOf(columns));
    }
    rule.value.push_back(column[0].Unquoted());
    rule.name += column[0].text + '_';
  }
  if (rule.value.empty()) Fail(Code::kInvalid, "a key needs columns, as in UNIQUE (a, b)");
  rule.name += "key";
  return rule;
}

TableRule ParseRule(std::string_view table, const std::string& name, const std::string& text) {
  if (Trim(text).starts_with('{')) {
    Json filter = ParseJson(text, "check");
    if (filter.empty()) {
      Fail(Code::kInvalid, R"(a CHECK is a JSON object with a condition, as in {})",
           R"({"minutes": {"lte": 180}})");
    }
    return {kFilterRules, name, true, std::move(filter)};
  }
  try {
    TableRule rule = RuleFromSql(table, text);
    if (!rule.named && name == kPrimaryKey) {
      Fail(Code::kInvalid, "the name '{}' is kept for the PRIMARY KEY; choose another", name);
    }
    if (!rule.named) rule.name = name;
    rule.named = true;
    return rule;
  } catch (const UnclearSql&) {
    Fail(Code::kInvalid, "a bracket or CASE in the rule is never closed; close it");
  }
}

const char* MapOfRule(const Json& entry, const std::string& name) {
  for (const char* map : {kFilterRules, kSqlRules, kKeyRules}) {
    if (entry.contains(map) && entry[map].contains(name)) return map;
  }
  return nullptr;
}

std::string CheckNameOf(std::string_view owner) { return fmt::format("{}_check", owner); }

bool IsCheckNameOf(std::string_view owner, std::string_view name) {
  const std::string stem = StemOfRule(CheckNameOf(owner));
  return name == stem ||
         (name.starts_with(stem + '_') && ParseWhole<int>(name.substr(stem.size() + 1)));
}

void AddRule(Json& entry, const TableRule& rule) {
  const std::string stem = rule.named ? rule.name : StemOfRule(rule.name);
  std::string name = stem;
  for (int number = 2; !rule.named && MapOfRule(entry, name) != nullptr; ++number) {
    name = fmt::format("{}_{}", stem, number);
  }
  RequireIdentifier(KindOfRule(rule.map), name);
  if (const char* taken = MapOfRule(entry, name)) {
    Fail(Code::kConstraint, "the table already has a {} named {}; drop_constraint removes it",
         KindOfRule(taken), name);
  }
  entry[rule.map][name] = rule.value;
}

}  // namespace datanotes
