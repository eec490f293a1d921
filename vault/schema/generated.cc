#include "vault/schema/generated.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "vault/note/dates.h"
#include "vault/note/file_name.h"
#include "vault/schema/expression.h"
#include "vault/schema/placeholders.h"

namespace datanotes {
namespace {

// A column of a row, or its path.
struct Input {
  const ValueType* type = nullptr;
  Cell value;
};

Input ReadInput(const Table& table, std::string_view name, const Row& row) {
  static const ValueType kText;
  const std::optional<size_t> column = table.FindColumn(name);
  if (!column) return {&kText, row.path()};
  return {&table.columns[*column].type, row.cell(*column)};
}

// The values are compared as they are shown, as the original engine does.
std::string ShowChoice(const Table& table, const Placeholder& placeholder, const Row& row,
                       LinkAs links) {
  const Choice choice = ParseChoice(placeholder.subject);
  std::string best;
  for (const std::string_view name : choice.columns) {
    const Input input = ReadInput(table, name, row);
    std::string shown = Display(*input.type, input.value, placeholder.format, links);
    if (shown.empty()) continue;
    if (best.empty() || (choice.function == "min" && shown < best) ||
        (choice.function == "max" && shown > best)) {
      best = std::move(shown);
    }
  }
  return best;
}

// Collapses white space, and drops the brackets that an empty value left hollow.
std::string Tidy(std::string_view text) {
  std::string tidy;
  for (const char c : text) {
    const size_t last = tidy.find_last_not_of(' ');
    const char before = last == std::string::npos ? '\0' : tidy[last];
    if ((before == '(' && c == ')') || (before == '[' && c == ']')) {
      tidy.resize(last);
    } else if (!Trim({&c, 1}).empty()) {
      tidy += c;
    } else if (!tidy.ends_with(' ')) {
      tidy += ' ';
    }
  }
  return std::string(Trim(tidy));
}

Value GenerateText(const Table& table, std::string_view text, const Row& row) {
  return Tidy(FillPlaceholders(
      text, [&](const Placeholder& each) { return ShowChoice(table, each, row, LinkAs::kAlias); }));
}

Value GenerateLink(const Table& table, const Table* ref, std::string_view text, const Row& row) {
  bool complete = true;
  const std::string name = SanitizeForName(FillPlaceholders(text, [&](const Placeholder& each) {
    std::string shown = ShowChoice(table, each, row, LinkAs::kName);
    complete = complete && !shown.empty();
    return shown;
  }));
  if (!complete || name.empty()) return {};
  if (ref == nullptr || !ref->partition.empty()) return fmt::format("[[{}]]", name);
  return fmt::format("[[{}|{}]]", JoinPath(ref->folder, name), name);
}

Value GenerateDate(const Input& input, int64_t days) {
  const std::optional<std::string> date = CanonicalDate(ToText(input.value));
  return date ? Value(AddDays(*date, days)) : Value();
}

Json FieldOf(const Json& item, std::string_view field) {
  return item.is_object() ? item.value(std::string(field), Json()) : Json();
}

// A number, a boolean, null, or text with or without quotes.
Json ReadLiteral(std::string_view text) {
  if (text.size() >= 2 && text.starts_with('\'') && text.ends_with('\'')) {
    return text.substr(1, text.size() - 2);
  }
  Json literal = Json::parse(text, nullptr, false);
  return literal.is_discarded() || literal.is_structured() ? Json(text) : literal;
}

bool PassesTest(const Json& value, std::string_view operation, const Json& literal) {
  if (operation == "!=") return value != literal;
  if (operation.starts_with('=')) return value == literal;
  const bool comparable =
      value.is_number() ? literal.is_number() : value.is_string() && literal.is_string();
  if (!comparable) return false;
  if (value == literal) return operation.ends_with('=');
  return operation.starts_with('<') == (value < literal);
}

// So that 0.1 + 0.2 is stored as 0.3.
double WithoutBinaryNoise(double number) {
  const std::string digits = fmt::format("{:.15g}", number);
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

Value Summarise(std::string_view function, const std::vector<double>& numbers) {
  const double sum = std::accumulate(numbers.begin(), numbers.end(), 0.0);
  if (function == "sum") return WithoutBinaryNoise(sum);
  if (numbers.empty()) return {};
  if (function == "avg") return WithoutBinaryNoise(sum / static_cast<double>(numbers.size()));
  const auto [least, most] = std::minmax_element(numbers.begin(), numbers.end());
  return function == "min" ? *least : *most;
}

// NULL if the input is no list, or a field that must be a number is not.
Value GenerateAggregate(const Expression& expression, const Input& input) {
  const Json list = IsNull(input.value) ? Json::array() : ValueToJson(*input.type, input.value);
  if (!list.is_array()) return {};
  const Json literal = ReadLiteral(expression.literal);
  int64_t count = 0;
  std::vector<double> numbers;
  for (const Json& item : list) {
    if (!expression.tested.empty() &&
        !PassesTest(FieldOf(item, expression.tested), expression.operation, literal)) {
      continue;
    }
    const Json value = FieldOf(item, expression.field);
    if (expression.field.empty() || !value.is_null()) ++count;
    if (value.is_number()) numbers.push_back(value.get<double>());
  }
  if (expression.function == "count") return count;
  return count == std::ssize(numbers) ? Summarise(expression.function, numbers) : Value();
}

Value Evaluate(const Table& table, const Column& column, const Expression& expression,
               const Row& row) {
  const auto input = [&] { return ReadInput(table, expression.columns.front(), row); };
  switch (expression.form) {
    case Expression::Form::kText:
      return GenerateText(table, expression.text, row);
    case Expression::Form::kLink:
      return GenerateLink(table, column.ref, expression.text, row);
    case Expression::Form::kDate:
      return GenerateDate(input(), expression.days);
    case Expression::Form::kAggregate:
      return GenerateAggregate(expression, input());
    case Expression::Form::kCopy:
      break;
  }
  return Own(input().value);
}

// Another writer may keep more or fewer digits of a sum or an average, and be just as right.
bool DiffersByRounding(const Cell& stored, const Value& computed) {
  constexpr double kTolerance = 1e-14;
  const auto* a = std::get_if<double>(&stored);
  const auto* b = std::get_if<double>(&computed);
  return a != nullptr && b != nullptr && std::abs(*a - *b) <= kTolerance * std::abs(*b);
}

std::vector<std::string_view> NamesIn(std::string_view expression) {
  return ParseExpression(expression).value_or(Expression()).columns;
}

}  // namespace

std::string GeneratedFault(const Table& table, size_t column) {
  const std::optional<Expression> expression = ParseExpression(table.columns[column].generated);
  if (!expression) {
    return "write a column, date(column)+N, text with {column}, link(text), or count, sum, avg, "
           "min or max of column.field";
  }
  for (const std::string_view name : expression->columns) {
    const std::optional<size_t> input = table.FindColumn(name);
    if (!input && name != "path") return fmt::format("there is no column '{}'", name);
    if (input && *input >= column && !table.columns[*input].generated.empty()) {
      return fmt::format("'{}' is generated too, so it must be declared earlier", name);
    }
  }
  return {};
}

Value Generate(const Table& table, size_t column, const Row& row) {
  const Column& target = table.columns[column];
  const std::optional<Expression> expression = ParseExpression(target.generated);
  if (!expression) return {};
  const Value value = Evaluate(table, target, *expression, row);
  Value typed = ValueFromSql(target.type, Borrow(value)).value;
  const bool inexact = expression->form == Expression::Form::kAggregate;
  return inexact && DiffersByRounding(row.cell(column), typed) ? Own(row.cell(column)) : typed;
}

std::string RenameInGenerated(std::string_view expression, std::string_view from,
                              std::string_view to) {
  return ReplaceName(expression, NamesIn(expression), from, to);
}

}  // namespace datanotes
