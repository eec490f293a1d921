#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// The syntax of a generated column. Every string_view is a view of the text that was parsed.
namespace datanotes {

// `column`, or min(a, b), max(a, b) or coalesce(a, b) inside a placeholder.
struct Choice {
  std::string_view function;  // Empty for a lone column.
  std::vector<std::string_view> columns;
};

Choice ParseChoice(std::string_view subject);

struct Expression {
  enum class Form : uint8_t {
    kCopy,       // column
    kDate,       // date(column)+days
    kText,       // text
    kLink,       // link(text)
    kAggregate,  // function(column.field, tested operation literal)
  };

  Form form = Form::kCopy;
  std::vector<std::string_view> columns;  // Each one that it names, in order.
  int64_t days = 0;
  std::string_view text;  // With placeholders.
  std::string_view function;
  std::string_view field;
  std::string_view tested;  // Empty if every item counts.
  std::string_view operation;
  std::string_view literal;
};

// Nullopt if `text` has none of the forms.
std::optional<Expression> ParseExpression(std::string_view text);

}  // namespace datanotes
