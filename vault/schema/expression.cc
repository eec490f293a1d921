#include "vault/schema/expression.h"

#include <algorithm>

#include "base/text.h"
#include "vault/schema/placeholders.h"

namespace datanotes {
namespace {

using Form = Expression::Form;

// function(arguments)rest
struct Call {
  std::string_view function;
  std::string_view arguments;
  std::string_view rest;
};

Call SplitCall(std::string_view text) {
  const size_t open = text.find('(');
  const size_t close = text.rfind(')');
  if (open == std::string_view::npos || close == std::string_view::npos || close < open) return {};
  return {.function = Trim(text.substr(0, open)),
          .arguments = Trim(text.substr(open + 1, close - open - 1)),
          .rest = Trim(text.substr(close + 1))};
}

// Takes what stands before the first `separator` off the front of `text`.
std::string_view TakeUpTo(std::string_view& text, char separator) {
  const size_t end = std::min(text.find(separator), text.size());
  const std::string_view head = Trim(text.substr(0, end));
  text = Trim(text.substr(std::min(end + 1, text.size())));
  return head;
}

Expression ParseText(Form form, std::string_view text) {
  Expression expression{.form = form, .text = text};
  for (const Placeholder& placeholder : FindPlaceholders(text)) {
    for (const std::string_view column : ParseChoice(placeholder.subject).columns) {
      expression.columns.push_back(column);
    }
  }
  return expression;
}

std::optional<Expression> ParseDateShift(const Call& call) {
  Expression expression{.form = Form::kDate, .columns = {call.arguments}};
  if (call.rest.empty()) return expression;
  const char sign = call.rest.front();
  const auto days = ParseWhole<uint16_t>(Trim(call.rest.substr(1)));
  if ((sign != '+' && sign != '-') || !days) return std::nullopt;
  expression.days = sign == '-' ? -*days : *days;
  return expression;
}

std::optional<Expression> ParseAggregate(const Call& call) {
  std::string_view test = call.arguments;
  std::string_view field = TakeUpTo(test, ',');
  const std::string_view column = TakeUpTo(field, '.');
  if (!call.rest.empty() || (field.empty() && call.function != "count")) return std::nullopt;
  Expression expression{
      .form = Form::kAggregate, .columns = {column}, .function = call.function, .field = field};
  if (test.empty()) return expression;
  const size_t at = test.find_first_of("=!<>");
  if (at == 0 || at == std::string_view::npos) return std::nullopt;
  expression.tested = Trim(test.substr(0, at));
  expression.operation = test.substr(at, test.substr(at + 1).starts_with('=') ? 2 : 1);
  expression.literal = Trim(test.substr(at + expression.operation.size()));
  if (expression.operation == "!" || expression.literal.empty()) return std::nullopt;
  return expression;
}

}  // namespace

Choice ParseChoice(std::string_view subject) {
  Call call = SplitCall(subject);
  const bool known =
      call.function == "min" || call.function == "max" || call.function == "coalesce";
  if (!known || !call.rest.empty() || call.arguments.empty()) return {.columns = {subject}};
  Choice choice{.function = call.function};
  while (!call.arguments.empty()) choice.columns.push_back(TakeUpTo(call.arguments, ','));
  return choice;
}

std::optional<Expression> ParseExpression(std::string_view text) {
  text = Trim(text);
  const Call call = SplitCall(text);
  if (call.function == "link" && call.rest.empty()) return ParseText(Form::kLink, call.arguments);
  if (!FindPlaceholders(text).empty()) return ParseText(Form::kText, text);
  if (call.function == "date") return ParseDateShift(call);
  for (const std::string_view function : {"count", "sum", "avg", "min", "max"}) {
    if (call.function == function) return ParseAggregate(call);
  }
  return Expression{.form = Form::kCopy, .columns = {text}};
}

}  // namespace datanotes
