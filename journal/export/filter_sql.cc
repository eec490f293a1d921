#include "journal/export/filter_sql.h"

#include <fmt/format.h>

#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"
#include "journal/sqlite/sql.h"
#include "vault/filter/condition.h"
#include "vault/filter/filter.h"
#include "vault/filter/operand.h"

namespace datanotes {
namespace {

[[noreturn]] void FailWithoutSql() { Fail(Code::kInvalid, "the filter has no form in SQL"); }

std::string JoinConditions(const std::vector<std::string>& parts, bool all) {
  if (parts.empty()) return all ? "1" : "0";
  if (parts.size() == 1) return parts.front();
  return fmt::format("({})", fmt::join(parts, all ? " AND " : " OR "));
}

std::string OperandSql(const Column& column, const Json& operand) {
  if (IsEmptyJson(operand)) return "NULL";
  const Type type = column.type.type;
  if (column.ordered || type == Type::kDatetime || type == Type::kLink || type == Type::kList ||
      type == Type::kJson) {
    FailWithoutSql();
  }
  const Value value = ComparableOperand(column, operand);
  if (IsNull(value)) FailWithoutSql();
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? QuoteText(*text) : ToText(Borrow(value));
}

// As in a filter, the result is never NULL.
std::string ConditionSql(const Column& column, std::string_view name, const Json& operand) {
  const std::string value = QuoteName(column.name);
  if (name == "exists") {
    return ConditionSql(column, MustExist(column.name, operand) ? "ne" : "eq", nullptr);
  }
  if (name == "in") {
    std::vector<std::string> parts;
    for (const Json& item : operand) parts.push_back(ConditionSql(column, "eq", item));
    return JoinConditions(parts, false);
  }
  const std::string other = OperandSql(column, operand);
  if (name == "eq") return fmt::format("{} IS {}", value, other);
  if (name == "ne") return fmt::format("{} IS NOT {}", value, other);
  if (!name.starts_with("lt") && !name.starts_with("gt")) FailWithoutSql();
  return fmt::format("({} {}{} {}) IS 1", value, name.starts_with('l') ? "<" : ">",
                     name.ends_with('e') ? "=" : "", other);
}

std::string EntrySql(const Table& table, const std::string& name, const Json& test, bool top) {
  const FilterKey key = ResolveKey(table, name, /*aliases=*/false);
  if (!key.column || !key.hops.empty() || key.described().type.type == Type::kJson)
    FailWithoutSql();
  const Json operators = test.is_object() ? test : Json::object({{"eq", test}});
  std::vector<std::string> parts;
  for (const auto& entry : operators.items()) {
    parts.push_back(ConditionSql(key.described(), entry.key(), entry.value()));
  }
  const std::string sql = JoinConditions(parts, true);
  return top ? JoinConditions({ConditionSql(key.described(), "eq", nullptr), sql}, false) : sql;
}

std::string FilterSql(const Table& table, const Json& filter, bool top) {
  std::vector<std::string> parts;
  for (const auto& entry : filter.items()) {
    const std::string& name = entry.key();
    if (name == "not") {
      parts.push_back("NOT " + FilterSql(table, entry.value(), false));
    } else if (name == "and" || name == "or") {
      std::vector<std::string> inner;
      for (const Json& each : entry.value()) inner.push_back(FilterSql(table, each, false));
      parts.push_back(JoinConditions(inner, name == "and"));
    } else {
      parts.push_back(EntrySql(table, name, entry.value(), top));
    }
  }
  return JoinConditions(parts, true);
}

}  // namespace

std::optional<std::string> FilterAsSql(const Schema& schema, const Table& table,
                                       const Json& filter) {
  try {
    const Filter well_formed(schema, table, filter, Filter::Use::kCheck);
    return FilterSql(table, filter, true);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace datanotes
